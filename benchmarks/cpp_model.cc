// Prints the time of `SavedModel::call`, as a ratio to `TF_SessionRun` written by hand.
//
// The direct call does the least possible work: its input tensor, its status and the positions in
// the graph are all made once. Usage: cpp_model FOLDER.
#include "cpp_timing.h"
#include "tfops/saved-model.h"

constexpr std::int64_t kShape[] = {1, 16};

TF_Output find(TF_Graph* graph, const tfops::TensorSpec& spec) {
  const std::size_t colon = spec.graph_name.find(':');
  return {TF_GraphOperationByName(graph, spec.graph_name.substr(0, colon).c_str()),
          std::stoi(spec.graph_name.substr(colon + 1))};
}

int main(int, char** arguments) {
  const tfops::SavedModel model(arguments[1]);
  const tfops::Signature& signature = model.signatures().at("serving_default");
  const tfops::Tensor features(std::vector<float>(kShape[1], 0.5f), {kShape[0], kShape[1]});

  TF_Graph* graph = TF_NewGraph();
  const char* tag = "serve";
  TF_Session* session = TF_LoadSessionFromSavedModel(TF_NewSessionOptions(), nullptr, arguments[1],
                                                     &tag, 1, graph, nullptr, status);
  check();
  const TF_Output feed = find(graph, signature.inputs.at("features"));
  const TF_Output fetch = find(graph, signature.outputs.at("scores"));
  TF_Tensor* input = TFE_TensorHandleResolve(features.handle(), status);
  check();

  compare(
      "SavedModel::call", [&] { model.call({{"features", features}}).at("scores"); },
      [&] {
        TF_Tensor* output = nullptr;
        TF_SessionRun(session, nullptr, &feed, &input, 1, &fetch, &output, 1, nullptr, 0, nullptr,
                      status);
        check();
        TF_DeleteTensor(output);
      });
}

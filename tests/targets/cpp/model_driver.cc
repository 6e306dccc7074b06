// Loads the models that test_saved_model.py exports, and prints lines of "name: result".
// Usage: model_driver; or `model_driver --race`, to see that data races are found.
#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <sstream>
#include <thread>

#include "tfops/tfops.h"

using tfops::SavedModel;
using tfops::Tensor;

template <class Step>
void show(const std::string& name, const Step& step) {
  std::ostringstream text;
  text.precision(9);
  try {
    text << step();
  } catch (const tfops::Error& error) {
    std::string message = error.what();
    std::replace(message.begin(), message.end(), '\n', ' ');
    text << "Error: " << message;
  }
  std::cout << name << ": " << text.str() << "\n";
}

Tensor pixels(float first) {
  std::vector<float> values;
  for (int i = 0; i < 2 * 4 * 4; ++i) values.push_back(first + i / 32.0f);
  return Tensor(values, {2, 4, 4, 1});
}

int count_inter_op_threads() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string line;
    std::getline(std::ifstream(task.path() / "comm"), line);
    count += line.starts_with("tf_Compute");
  }
  return count;
}

void in_threads(const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  for (int number = 0; number < 4; ++number) threads.emplace_back(work, number);
}

void keras_model() {
  const SavedModel model("keras");
  show("threads with a model", count_inter_op_threads);
  const Tensor image = pixels(0);
  show("scores", [&] { return model.call({{"image", image}}).at("scores"); });
  show("best", [&] { return tfops::math::argmax(model.call({{"image", image}})["scores"] * 2, 1); });
  show("signature", [&] { return model.signatures().at("serving_default"); });

  const auto scores = [&](const Tensor& input) {
    return (model.call({{"image", input}}).at("scores") + 1).to_vector<float>();
  };
  std::atomic<int> equal = 0;
  tfops::Variable calls(0);
  in_threads([&](int number) {
    const std::vector<float> own = scores(pixels(number)), shared = scores(image);
    for (int i = 0; i < 25; ++i) {
      equal += scores(pixels(number)) == own && scores(image) == shared && (own != shared || !number);
      calls.assign_add(1);
    }
  });
  show("equal in threads", [&] { return equal.load(); });
  show("calls", [&] { return calls; });

  show("wrong input", [&] { return model.call({{"imag", image}}).size(); });
  show("no input", [&] { return model.call({}).size(); });
  show("wrong dtype", [&] { return model.call({{"image", tfops::cast(image, TF_DOUBLE)}}).size(); });
  show("wrong shape", [&] { return model.call({{"image", {1.0f}}}).size(); });
  show("wrong output", [&] { return model.call({{"image", image}}).at("score"); });
  show("wrong signature", [&] { return model.call("predict", {{"image", image}}).size(); });
}

void other_models() {
  SavedModel loaded("module");
  const SavedModel model = std::move(loaded);
  show("lookup", [&] { return model.call("lookup", {{"words", {"b", "?"}}}).at("ids"); });
  show("text", [&] { return model.call("lookup", {{"words", {"b", "?"}}}).at("upper"); });
  show("any shape", [&] { return model.signatures().at("scale"); });
  show("default", [&] { return model.call("scale", {{"x", 2.0f}}).at("y"); });
  show("no default", [&] { return model.call("scale", {{"x", 2.0f}, {"by", 5.0f}}).at("y"); });
  show("state", [&] { return model.call("count", {}), model.call("count", {}).at("n"); });
  show("failure", [&] { return model.call("scale", {{"x", -1.0f}}).size(); });
  show("moved", [&] { return loaded.call({}).size(); });
  show("outlives", [&] { return SavedModel("module").call("count", {}).at("n"); });
  show("absent", [&] { return SavedModel("absent").signatures().size(); });
  show("wrong tags", [&] { return SavedModel("version1").signatures().size(); });

  const SavedModel version1("version1", {"train", "gpu"});
  show("reference", [&] { return version1.call("weights", {}).at("w"); });
  show("untyped", [&] { return version1.call("untyped", {{"x", 2.0f}}).at("y"); });
  show("dangling", [&] { return version1.call("dangling", {}).size(); });
  show("sparse", [&] { return version1.call("sparse", {{"s", 1.0f}}).size(); });

  show("pinned", [&] { return SavedModel("pinned").signatures().size(); });
  const SavedModel moved_to_cpu("pinned", {"serve"}, {.allow_soft_placement = true});
  show("soft placement", [&] { return moved_to_cpu.call({{"x", std::vector{2.0f}}}).at("y"); });
}

int main(int count, char**) {
  if (count > 1) {
    Tensor shared;
    in_threads([&](int) { shared = Tensor(); });
    return 0;
  }
  tfops::Runtime::configure({.intra_op_threads = 5, .inter_op_threads = 3, .gpu_memory_growth = true});
  std::ofstream("config.pb", std::ios::binary) << tfops::detail::config_proto();
  keras_model();
  show("threads with ops", count_inter_op_threads);
  show("too late", [] { return tfops::Runtime::configure({.intra_op_threads = 1}), "set"; });
  other_models();
}

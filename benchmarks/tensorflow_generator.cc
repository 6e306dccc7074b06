// TensorFlow's own generator, for the project in the working folder. It prints the module.

#include <iostream>

#include "tensorflow/core/framework/op_gen_lib.h"
#include "tensorflow/core/platform/env.h"
#include "tensorflow/python/framework/python_op_gen.h"

int main() {
  tensorflow::Env* env = tensorflow::Env::Default();
  tensorflow::OpList ops;
  TF_CHECK_OK(tensorflow::ReadTextProto(env, "ops.pbtxt", &ops));
  tensorflow::ApiDefMap api_defs(ops);
  for (const char* layer : {"base_api/*.pbtxt", "python_api/*.pbtxt"}) {
    std::vector<std::string> files;
    TF_CHECK_OK(env->GetMatchingPaths(layer, &files));
    TF_CHECK_OK(api_defs.LoadFileList(env, files));
  }
  api_defs.UpdateDocs();
  std::cout << tensorflow::GetPythonOps(ops, api_defs, {}, {}, {});
}

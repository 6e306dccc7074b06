// Prints the time of a call through tfops, as a ratio to the same call written on the C API.
//
// The direct calls are what a careful user would write: they keep one status, check it, set only the
// attrs that differ from the defaults, and leave the others for TensorFlow to infer.
#include "cpp_timing.h"
#include "tfops/tfops.h"

using tfops::Tensor;
namespace ops = tfops::internal;

TFE_Op* new_op(const char* name, std::initializer_list<TFE_TensorHandle*> inputs) {
  TFE_Op* op = TFE_NewOp(tfops::context(), name, status);
  check();
  for (TFE_TensorHandle* input : inputs) {
    TFE_OpAddInput(op, input, status);
    check();
  }
  return op;
}

void execute(TFE_Op* op, int count) {
  TFE_TensorHandle* outputs[2];
  TFE_Execute(op, outputs, &count, status);
  check();
  TFE_DeleteOp(op);
  for (int i = 0; i < count; ++i) TFE_DeleteTensorHandle(outputs[i]);
}

int main() {
  const Tensor x(std::vector<float>{1, 2, 3, 4}, {2, 2}), axis = 0;
  const std::vector<Tensor> list = {x, x, x};
  TFE_TensorHandle* handles[] = {x.handle(), x.handle(), x.handle()};

  compare(
      "AddV2", [&] { ops::add_v2(x, x); },
      [&] { execute(new_op("AddV2", {x.handle(), x.handle()}), 1); });
  compare(
      "MatMul", [&] { ops::mat_mul(x, x, {.transpose_a = true}); },
      [&] {
        TFE_Op* op = new_op("MatMul", {x.handle(), x.handle()});
        TFE_OpSetAttrBool(op, "transpose_a", true);
        execute(op, 1);
      });
  compare(  // It has five attrs with defaults.
      "AsString", [&] { tfops::strings::as_string(axis); },
      [&] { execute(new_op("AsString", {axis.handle()}), 1); });
  compare(
      "AddN", [&] { ops::add_n(list); },
      [&] {
        TFE_Op* op = new_op("AddN", {});
        TFE_OpAddInputList(op, handles, 3, status);
        check();
        execute(op, 1);
      });
  compare(
      "Split", [&] { ops::split(axis, x, 2); },
      [&] {
        TFE_Op* op = new_op("Split", {axis.handle(), x.handle()});
        TFE_OpSetAttrInt(op, "num_split", 2);
        execute(op, 2);
      });
}

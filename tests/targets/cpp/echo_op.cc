// The op EchoAttrs has an attr of every kind, and gives the bytes of its own NodeDef.
#include <cstring>

#include "tensorflow/c/kernels.h"
#include "tensorflow/c/ops.h"

namespace {

const char* const kAttrs[] = {
    "s: string = ''",
    "i: int = 0",
    "f: float = 0",
    "b: bool = false",
    "t: type = DT_FLOAT",
    "shape: shape = {}",
    "func: func = { name: 'twice' }",
    "strings: list(string) = ['a']",
    "ints: list(int) = [7]",
    "floats: list(float) = []",
    "bools: list(bool) = [true]",
    "types: list(type) = [DT_BOOL]",
    "shapes: list(shape) = []",
    "funcs: list(func) = []",
};

void* create(TF_OpKernelConstruction* construction) {
  TF_Status* status = TF_NewStatus();
  TF_Buffer* node = TF_OpKernelConstruction_GetNodeDef(construction, status);
  TF_DeleteStatus(status);
  return node;
}

void compute(void* kernel, TF_OpKernelContext* context) {
  const auto* node = static_cast<TF_Buffer*>(kernel);
  const int64_t size = node->length;
  TF_Status* status = TF_NewStatus();
  TF_Tensor* output = TF_AllocateOutput(context, 0, TF_UINT8, &size, 1, size, status);
  std::memcpy(TF_TensorData(output), node->data, size);
  TF_DeleteTensor(output);
  TF_DeleteStatus(status);
}

void destroy(void* kernel) { TF_DeleteBuffer(static_cast<TF_Buffer*>(kernel)); }

const bool kRegistered = [] {
  TF_Status* status = TF_NewStatus();
  TF_OpDefinitionBuilder* op = TF_NewOpDefinitionBuilder("EchoAttrs");
  for (const char* attr : kAttrs) TF_OpDefinitionBuilderAddAttr(op, attr);
  TF_OpDefinitionBuilderAddOutput(op, "node: uint8");
  TF_RegisterOpDefinition(op, status);
  TF_KernelBuilder* kernel = TF_NewKernelBuilder("EchoAttrs", "CPU", create, compute, destroy);
  TF_RegisterKernelBuilder("EchoAttrs", kernel, status);
  TF_DeleteStatus(status);
  return true;
}();

}  // namespace

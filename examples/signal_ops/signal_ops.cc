#include <algorithm>
#include <cmath>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

REGISTER_OP("Acme>Blend")
    .Input("signals: N * float")
    .Output("blend: float")
    .Output("peak: float")
    .Attr("N: int >= 1")
    .Attr("lambda: float = 1.0")
    .SetShapeFn([](shape_inference::InferenceContext* c) {
      c->set_output(0, c->input(0));
      c->set_output(1, c->Scalar());
      return absl::OkStatus();
    })
    .Doc(R"doc(
Adds signals up, and scales the sum by `lambda`.

signals: Tensors of one shape.
lambda: The gain.
blend: The scaled sum.
peak: The largest magnitude in `blend`.
)doc");

class BlendOp : public OpKernel {
 public:
  explicit BlendOp(OpKernelConstruction* c) : OpKernel(c) {
    OP_REQUIRES_OK(c, c->GetAttr("lambda", &gain_));
  }

  void Compute(OpKernelContext* c) override {
    if (!c->ValidateInputsAreSameShape(this)) return;
    Tensor *blend, *peak;
    OP_REQUIRES_OK(c, c->allocate_output(0, c->input(0).shape(), &blend));
    OP_REQUIRES_OK(c, c->allocate_output(1, TensorShape({}), &peak));
    float largest = 0;
    for (int64_t i = 0; i < blend->NumElements(); ++i) {
      float sum = 0;
      for (int n = 0; n < c->num_inputs(); ++n) sum += c->input(n).flat<float>()(i);
      blend->flat<float>()(i) = gain_ * sum;
      largest = std::max(largest, std::abs(gain_ * sum));
    }
    peak->scalar<float>()() = largest;
  }

 private:
  float gain_;
};

REGISTER_KERNEL_BUILDER(Name("Acme>Blend").Device(DEVICE_CPU), BlendOp);

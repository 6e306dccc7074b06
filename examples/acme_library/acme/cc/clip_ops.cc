#include <algorithm>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

REGISTER_OP("ClipPeaks")
    .Input("signal: float")
    .Output("clipped: float")
    .Attr("limit: float = 1.0")
    .SetShapeFn(shape_inference::UnchangedShape)
    .Doc(R"doc(
Limits the magnitude of each sample.

signal: The samples.
limit: The largest magnitude to keep.
clipped: The limited samples.
)doc");

class ClipPeaksOp : public OpKernel {
 public:
  explicit ClipPeaksOp(OpKernelConstruction* c) : OpKernel(c) {
    OP_REQUIRES_OK(c, c->GetAttr("limit", &largest_));
  }

  void Compute(OpKernelContext* c) override {
    Tensor* clipped;
    OP_REQUIRES_OK(c, c->allocate_output(0, c->input(0).shape(), &clipped));
    for (int64_t i = 0; i < clipped->NumElements(); ++i) {
      clipped->flat<float>()(i) = std::clamp(c->input(0).flat<float>()(i), -largest_, largest_);
    }
  }

 private:
  float largest_;
};

REGISTER_KERNEL_BUILDER(Name("ClipPeaks").Device(DEVICE_CPU), ClipPeaksOp);

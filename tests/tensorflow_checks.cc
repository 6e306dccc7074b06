// Lets tests ask TensorFlow's own C++ what it makes of serialized OpDefs. "" means no objection.

#include <string>

#include "tensorflow/core/framework/op_def.pb.h"
#include "tensorflow/core/framework/op_def_util.h"

namespace {

tensorflow::OpDef Parse(const char* bytes, int size) {
  tensorflow::OpDef op_def;
  op_def.ParseFromArray(bytes, size);
  return op_def;
}

template <typename Status>
const char* Objection(const Status& status) {
  static std::string message;
  message = status.ok() ? "" : status.ToString();
  return message.c_str();
}

}  // namespace

extern "C" const char* Validate(const char* bytes, int size) {
  return Objection(tensorflow::ValidateOpDef(Parse(bytes, size)));
}

extern "C" const char* Compare(const char* old_bytes, int old_size, const char* new_bytes,
                               int new_size, int graph_version) {
  const tensorflow::OpDef old_op = Parse(old_bytes, old_size), new_op = Parse(new_bytes, new_size);
  auto status = tensorflow::OpDefCompatible(old_op, new_op);
  status.Update(tensorflow::OpDefAttrDefaultsUnchanged(old_op, new_op));
  status.Update(tensorflow::CheckOpDeprecation(new_op, graph_version));
  return Objection(status);
}

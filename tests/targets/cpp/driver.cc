// Runs the calls in calls.inc, and prints each result or error as a line of JSON.
// Usage: driver FUNCTION_DEF... LIBRARY.so...; or `driver --leak`, to see that leaks are found.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "tfops/tfops.h"

using tfops::Shape;
using tfops::Tensor;

template <class T>
std::string json(const T& value) {
  if constexpr (std::floating_point<T>) {
    char text[40];
    std::snprintf(text, sizeof text, "%.17e", static_cast<double>(value));
    return text;
  } else {
    return std::to_string(value);
  }
}

template <class T>
std::string json(const std::complex<T>& value) {
  return "[" + json(value.real()) + ", " + json(value.imag()) + "]";
}

// Each byte as one character.
std::string json(const std::string& bytes) {
  std::string text = "\"";
  for (unsigned char byte : bytes) {
    char escape[7];
    std::snprintf(escape, sizeof escape, "\\u%04x", byte);
    text += escape;
  }
  return text + "\"";
}

std::string json(const Tensor& tensor);

template <class T>
std::string json(const std::vector<T>& items) {
  std::string text;
  for (const T& item : items) text += (text.empty() ? "" : ", ") + json(item);
  return "[" + text + "]";
}

std::string values(const Tensor& tensor) {
  switch (tensor.dtype()) {
    case TF_BOOL: return json(tensor.to_vector<bool>());
    case TF_INT8: return json(tensor.to_vector<std::int8_t>());
    case TF_INT16: return json(tensor.to_vector<std::int16_t>());
    case TF_INT32: return json(tensor.to_vector<std::int32_t>());
    case TF_INT64: return json(tensor.to_vector<std::int64_t>());
    case TF_UINT8: return json(tensor.to_vector<std::uint8_t>());
    case TF_UINT16: return json(tensor.to_vector<std::uint16_t>());
    case TF_UINT32: return json(tensor.to_vector<std::uint32_t>());
    case TF_UINT64: return json(tensor.to_vector<std::uint64_t>());
    case TF_DOUBLE: return json(tensor.to_vector<double>());
    case TF_COMPLEX64: return json(tensor.to_vector<std::complex<float>>());
    case TF_COMPLEX128: return json(tensor.to_vector<std::complex<double>>());
    case TF_STRING: return json(tensor.to_vector<std::string>());
    default: return json(tensor.to_vector<float>());
  }
}

std::string json(const Tensor& tensor) {
  return "{\"dtype\": " + std::to_string(tensor.dtype()) + ", \"shape\": " + json(tensor.shape()) +
         ", \"values\": " + values(tensor) + "}";
}

template <class... Items>
std::string list_of(const Items&... items) {
  std::string text;
  ((text += (text.empty() ? "" : ", ") + json(items)), ...);
  return "[" + text + "]";
}

std::string printed(const auto& value) { return (std::ostringstream() << value).str(); }

void print(std::string (*call)()) {
  try {
    std::printf("%s\n", call().c_str());
  } catch (const tfops::Error& error) {
    std::printf("{\"code\": %d, \"error\": %s}\n", error.code(),
                json(std::string(error.what())).c_str());
  }
}

void add_function(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const std::string definition(std::istreambuf_iterator<char>(file), {});
  TF_Status* status = TF_NewStatus();
  TFE_ContextAddFunctionDef(tfops::context(), definition.data(), definition.size(), status);
  TF_DeleteStatus(status);
}

// Made before main and destroyed after it. The Python side has the same.
const Tensor m(std::vector<float>{1, 2, 3, 4}, {2, 2});
const Tensor v = {3.0f, -1.0f, 2.0f, 2.0f};
const Tensor image(std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8, 9}, {1, 3, 3, 1});

int main(int count, char** arguments) {
  for (const std::string& path : std::vector<std::string>(arguments + 1, arguments + count)) {
    if (path == "--leak") {
      for (int i = 0; i < 10; ++i) new Tensor(i);
      return 0;
    }
    path.ends_with(".so") ? tfops::load_library(path) : add_function(path);
  }
#include "calls.inc"
}

// Compares the time of a call through tfops with that of the same call written on the C API.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "tensorflow/c/c_api.h"

inline TF_Status* const status = TF_NewStatus();

inline void check() {
  if (TF_GetCode(status) == TF_OK) return;
  std::fprintf(stderr, "%s\n", TF_Message(status));
  std::abort();
}

double seconds(const auto& call) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 100; ++i) call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Prints the median ratio of many short turns, so that a slow moment affects few of them.
void compare(const char* name, const auto& ours, const auto& direct) {
  std::vector<double> ratios;
  for (int turn = 0; turn < 1001; ++turn) ratios.push_back(seconds(ours) / seconds(direct));
  std::sort(ratios.begin(), ratios.end());
  std::printf("%s %.3f\n", name, ratios[ratios.size() / 2]);
}

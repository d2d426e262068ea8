// The C API for the self-test and for describing a status.
#include <algorithm>

#include "runtime/c/bridge.h"

namespace ingot::c {

ExtraTests::ExtraTests(const ingot_extra_test* tests, std::size_t count)
    : count_(std::min(count, tests_.size())) {
  for (std::size_t i = 0; i < count_; ++i) {
    if (i < INGOT_MOST_EXTRA_TESTS) tests_[i].test = &tests[i];
    pointers_[i] = &tests_[i];
  }
}

Status ExtraTests::One::run() {
  return test != nullptr ? from_c(test->run(test->context)) : Status{.code = Code::kPlanRejected};
}

void ExtraTests::One::write_title(TextSink& sink) const {
  sink << (test != nullptr ? test->title : "at most INGOT_MOST_EXTRA_TESTS");
}

}  // namespace ingot::c

using namespace ingot;
using namespace ingot::c;

INGOT_SYMBOL const char* ingot_describe(char* text, size_t size, ingot_status status,
                                        const ingot_plan* plan) {
  if (size == 0) return text;
  TextBuffer buffer({text, size - 1});
  describe(buffer, from_c(status), plan != nullptr ? &as<Plan>(plan) : nullptr);
  text[buffer.view().size()] = '\0';
  return text;
}

INGOT_SYMBOL ingot_status ingot_self_test(ingot_runner* runner, const ingot_sink* tap,
                                          const ingot_extra_test* extra_tests,
                                          size_t extra_test_count) {
  return to_c(self_test(as<Runner>(runner), Sink(tap).or_null(),
                        ExtraTests(extra_tests, extra_test_count).all()));
}

INGOT_SYMBOL ingot_status ingot_write_test_inputs(ingot_runner* runner) {
  return to_c(write_test_inputs(as<Runner>(runner)));
}

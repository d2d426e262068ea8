// Writes an export's header, and the definitions of its functions.
#include "tools/export/interface.h"

#include <fmt/format.h>

#include "format/schema.h"
#include "tools/export/c_text.h"
#include "tools/export/carried.h"

namespace ingot::tools {
namespace {

enum class Offered : std::uint8_t { kAlways, kWithLengths, kWithEntryPoints };

// A function of an export, and the expression that it returns in each kind of export. Those use the
// helpers that plan_source.cpp and direct_source.cpp write.
struct Offer {
  std::string_view comment;
  std::string_view result;
  std::string_view signature;
  std::string_view for_plan;
  std::string_view direct;
  Offered when = Offered::kAlways;
};

constexpr std::string_view kStatus = "ingot_status";
constexpr std::array<Offer, 11> kOffers{{
    {"Checks on this chip that every step gives the compiler's result. It overwrites the inputs "
     "and\n// the outputs, and resets the state.",
     kStatus, "self_test(void)", "ingot_self_test(runner, NULL, NULL, 0)", "to_c(self_test_all())"},
    {"Writes the inputs of the self-test, for a trial run.", kStatus, "write_test_inputs(void)",
     "ingot_write_test_inputs(runner)", "to_c(write_inputs())"},
    {"Sets a float or quantised input from real numbers.", kStatus,
     "set_input_floats(size_t input, const float* values, size_t count)",
     "ingot_runner_set_input_floats(runner, input, values, count)",
     "to_c(entry().set_input_floats(input, {values, count}))"},
    {"Sets an input from elements of its own type.", kStatus,
     "set_input_raw(size_t input, const void* data, size_t bytes)",
     "ingot_runner_set_input(runner, input, input_type(runner, input), data, bytes)",
     "to_c(entry().set_input(input, data, bytes))"},
    {"Returns an input's elements, for you to write in place, or null if there is no such input.",
     "void*", "input_raw(size_t input)",
     "ingot_runner_input(runner, input, input_type(runner, input))", "entry().input(input)"},
    {"Sets the extent of some bounded axes. Call it before you set their inputs.", kStatus,
     "set_length(size_t length, uint32_t value)", "ingot_runner_set_length(runner, length, value)",
     "to_c(entry().set_length(length, value))", Offered::kWithLengths},
    {"Makes the other functions apply to another entry point. The state is kept.", kStatus,
     "select(size_t entry_point)", "select_entry(runner, entry_point)",
     "to_c(select_entry(entry_point))", Offered::kWithEntryPoints},
    {"Computes the outputs from the inputs.", kStatus, "run(void)", "ingot_runner_run(runner)",
     "to_c(entry().run())"},
    {"Reads a float or quantised output as real numbers. `values` has room for `count` of them.",
     kStatus, "get_output_floats(size_t output, float* values, size_t count)",
     "ingot_runner_get_output_floats(runner, output, values, count)",
     "to_c(entry().get_output_floats(output, {values, count}))"},
    {"Returns the elements of an output in their own type, or null if there is no such output.",
     "const void*", "output_raw(size_t output)",
     "ingot_runner_output(runner, output, output_type(runner, output))", "entry().output(output)"},
    {"Returns the extent that an axis of an output had in the last run.", "uint32_t",
     "output_extent(size_t output, size_t axis)",
     "ingot_runner_output_extent(runner, output, axis)", "entry().output_extent(output, axis)",
     Offered::kWithLengths},
}};

constexpr std::string_view kBegin =
    R"(// Starts the model afresh, with its state reset. If you leave this out, the first call of a function
// below does it.
ingot_status {0}_begin(void);
)";

constexpr std::string_view kForPlanOnly =
    R"(
// Returns the model's runner, for the functions of the C API, or null if `{0}_begin` fails.
ingot_runner* {0}_runner(void);

// Sets up a runner of yours in the same static memory, in place of the functions above.
ingot_status {0}_create(ingot_runner* runner);

// For ingot_plan_open, if you provide the memory.
extern const unsigned char {0}_plan_data[{1}_PLAN_BYTES];
extern const ingot_kernel_table {0}_kernels;
)";

bool is_offered(const Offer& offer, const Plan& plan) {
  if (offer.when == Offered::kWithEntryPoints) return plan.entry_point_count() > 1;
  return offer.when == Offered::kAlways || has_lengths(plan);
}

}  // namespace

bool has_lengths(const Plan& plan) {
  for (std::size_t i = 0; i < plan.entry_point_count(); ++i) {
    const fb::Plan& root = plan.entry_point(i)->root();
    if (root.input_lengths() + root.output_lengths() != 0) return true;
  }
  return false;
}

std::string header_for(const Plan& plan, const std::string& name, bool is_direct) {
  const std::string prefix = in_capitals(name);
  std::string functions = fmt::format(kBegin, name);
  for (const Offer& offer : kOffers) {
    if (is_offered(offer, plan))
      functions +=
          fmt::format("\n// {}\n{} {}_{};\n", offer.comment, offer.result, name, offer.signature);
  }
  if (!is_direct) functions += fmt::format(kForPlanOnly, name, prefix);
  return fmt::format(R"(// {0} The model's own sizes and functions are at the end.
{1}
#ifndef {2}_EXPORTED_H
#define {2}_EXPORTED_H

{3}
#ifdef __cplusplus
extern "C" {{
#endif

{4}
#ifdef __cplusplus
}}
#endif
#endif
)",
                     kGenerated, carried_source("ingot/ingot.h"), prefix, define_sizes(plan, name),
                     functions);
}

std::string define_interface(const Plan& plan, const std::string& name, bool is_direct) {
  std::string text;
  for (const Offer& offer : kOffers) {
    if (!is_offered(offer, plan)) continue;
    const std::string body =
        is_direct ? fmt::format("using namespace {}_model;\n  return {};", name, offer.direct)
                  : fmt::format(
                        "using namespace {0}_model;\n  ingot_runner* runner = {0}_runner();\n"
                        "  return runner ? {1} : {2};",
                        name, offer.for_plan, offer.result == kStatus ? name + "_begin()" : "0");
    text += fmt::format("\n{} {}_{} {{\n  {}\n}}\n", offer.result, name, offer.signature, body);
  }
  return text;
}

}  // namespace ingot::tools

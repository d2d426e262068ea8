// Lists groups of TFLite operators that Ingot does not support, with the advice to give for each.
#include "compiler/import/tflite/unsupported.h"

#include "compiler/import/tflite/file.h"
#include "compiler/import/word_list.h"

namespace ingot::tflite {
namespace {

constexpr Unsupported kUnsupportedGroups[] = {
    {"UNIQUE", "the number of its results depends on the data"},
    {"MULTINOMIAL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM STABLEHLO_RNG_BIT_GENERATOR",
     "a plan draws no random numbers; make them an input of the model"},
    {"HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE SKIP_GRAM",
     "text is not supported; convert the model from its features on"},
    {"edgetpu-custom-op ethos-u",
     "the model was compiled for an accelerator; take the file from before that step"},
};

}  // namespace

std::string_view why_unsupported(std::string_view name) {
  const bool is_custom = name.starts_with(kCustomPrefix);
  name.remove_prefix(name.rfind(' ') + 1);  // Drops "custom operator ".
  if (name.starts_with("Flex"))
    return "it needs TensorFlow itself; convert the model with TFLITE_BUILTINS alone";
  return is_custom ? reason_in(kUnsupportedGroups, name, kCanBeCustom)
                   : reason_in(kUnsupportedGroups, name);
}

}  // namespace ingot::tflite

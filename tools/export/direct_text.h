// What the writers of a direct export's code and of its self-test share.
#pragma once

#include <ingot/plan.h>

#include <string>

#include "format/schema.h"

namespace ingot::tools {

// Returns an expression for the address of `operand`, as a pointer to `std::byte`.
std::string address_text(const Plan& plan, const fb::Operand& operand);
// Returns an initialiser for a span of the bytes of `operand`.
std::string span_text(const Plan& plan, const fb::Operand& operand);

// Returns an expression for the function that runs step `index`.
std::string function_text(const Plan& plan, std::size_t index);

// Returns whether step `index` is one of the two ends of a repeat of bands.
bool ends_bands(const Plan& plan, std::size_t index);

// Appends the definition of a constant array to `text`, and returns an initialiser for a span of
// it.
std::string define_array(std::string& text, std::string_view type, std::string_view name,
                         const std::vector<std::string>& elements);

// Returns the definition of `kSubject`, with which runtime/direct/self_test.h tests the entry point
// `plan`. `constants` are those of the export.
std::string define_subject(const Plan& plan, std::span<const std::byte> constants);

}  // namespace ingot::tools

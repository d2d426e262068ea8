// Gives complex tensors to the operators that were written for real ones. Most of them treat the
// real and the imaginary parts alike, and are imported once for each.
#include "compiler/import/tflite/complex.h"

#include <algorithm>

#include "compiler/import/word_list.h"

namespace ingot::tflite {
namespace {

Values import_each_part(const Operator& entry, const Call& call) {
  const auto import_part = [&](std::int64_t part) {
    return entry.import(call.with_complex_inputs([&](Value x) { return part_of(x, part); })).values;
  };
  Values results = import_part(0);
  const Values imaginary = import_part(1);
  for (std::size_t i = 0; i < results.size(); ++i)
    results[i] = stack({results[i], imaginary[i]}, -1);
  return results;
}

// A reshape needs no copy. It is imported on the real parts only to learn the shape.
Value reshape_complex(const Operator& entry, const Call& call) {
  Shape shape = entry.import(call.with_complex_inputs([](Value x) { return part_of(x, 0); }))
                    .values[0]
                    ->shape();
  shape.push_back(2);
  return reshape(call[0], shape);
}

}  // namespace

Values import_with_complex(const Operator& entry, const Call& call) {
  const Indices results = list_of<std::int32_t>(call.definition().outputs());
  const auto is_complex = [&](std::int32_t tensor) { return call.file().is_complex(tensor); };
  bool takes_complex = false;
  for (std::size_t i = 0; i < call.input_count(); ++i)
    takes_complex = takes_complex || call.is_complex(i);
  if ((!takes_complex && std::ranges::none_of(results, is_complex)) ||
      std::ranges::count(fourier_operators(), entry.name, &Operator::name) != 0)
    return entry.import(call).values;

  const bool gives_complex = !results.empty() && std::ranges::all_of(results, is_complex);
  if (entry.name == "CAST") {
    if (!gives_complex) return {cast(part_of(call[0], 0), call.output().element)};
    return {takes_complex ? call[0] : as_complex(cast(call[0], Type::kFloat32))};
  }
  if (entry.name == "SHAPE")
    return entry.import(call.with_complex_inputs([](Value x) { return part_of(x, 0); })).values;
  require(takes_complex && gives_complex, "it is not supported on complex numbers");
  if (lists_word("EXPAND_DIMS RESHAPE SQUEEZE", entry.name) && call.is_complex(0))
    return {reshape_complex(entry, call)};
  if (entry.name == "MUL" && call.is_complex(0) && call.is_complex(1))
    return {multiply_complex(call[0], call[1])};
  require(lists_word("BROADCAST_TO CONCATENATION GATHER PACK PAD SLICE SPLIT SPLIT_V STRIDED_SLICE "
                     "TILE TRANSPOSE UNPACK",
                     entry.name),
          "it is not supported on complex numbers");
  return import_each_part(entry, call);
}

}  // namespace ingot::tflite

// The nanobind extension module `_core`, which exposes the compiler and the runner to the Python
// package. ingot/bin/_core.pyi declares its types.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "host/error.h"
#include "host/os/file.h"
#include "host/print.h"
#include "tools/cli/assignments.h"
#include "tools/cli/evaluate.h"
#include "tools/device/device.h"
#include "tools/files/convert.h"
#include "tools/files/key_file.h"
#include "tools/files/output_files.h"
#include "tools/files/plan_file.h"
#include "tools/report/dump.h"
#include "tools/report/json.h"
#include "tools/report/report.h"

namespace nb = nanobind;

namespace ingot::tools {
namespace {

Bytes from_python(const nb::bytes& bytes) {
  return to_bytes(std::span(bytes.c_str(), bytes.size()));
}
nb::bytes to_python(std::span<const std::byte> bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

Type type_named(const std::string& name) {
  for (std::size_t i = 0; i < kTypeCount; ++i) {
    if (to_string(static_cast<Type>(i)) == name) return static_cast<Type>(i);
  }
  fail("arrays of {} are not supported", name);
}

// Escapes invalid UTF-8 and control characters in `text`, but keeps its line breaks. Names from a
// model may hold any bytes, whereas a Python string must be made from valid UTF-8.
std::string as_lines(std::string_view text) {
  std::string lines;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find('\n');
    lines += printable(text.substr(0, end)) + (end != std::string_view::npos ? "\n" : "");
  }
  return lines;
}

struct Collected final : TextSink {
  void write(std::string_view more) override { text += more; }
  std::string text;
};

DeviceOptions with_trailer(DeviceOptions options, const PlanFile& plan) {
  options.trailer = trailer_of(plan.file());
  return options;
}

class Session {
 public:
  Session(const PlanFile& plan, const DeviceOptions& options)
      : plan_(*plan), device_(plan_, with_trailer(options, plan)) {}

  Notes write(std::vector<Tensor> inputs) {
    require(inputs.size() == plan_.input_count(), "the plan has {}",
            count_of(plan_.input_count(), "input"));
    Notes notes;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      inputs[i] =
          convert_for(plan_.input(i), i, std::move(inputs[i]), fmt::format("array {}", i), notes);
    device_.write_inputs(inputs);
    return notes;
  }
  std::vector<Tensor> run() {
    device_.run();
    return device_.read_outputs();
  }
  std::vector<std::tuple<std::string, std::uint32_t, Tensor>> dump() {
    std::vector<std::tuple<std::string, std::uint32_t, Tensor>> layers;
    for (Dumped& result : run_and_dump(device_, plan_)) {
      if (result.is_source)
        layers.emplace_back(printable(result.name), result.step, std::move(result.tensor));
    }
    return layers;
  }
  void reset() { device_.reset(); }
  void select(const std::string& name) {
    plan_ = entry_point_named(plan_, name);
    device_.select(plan_);
  }
  std::string self_test() {
    Collected tap;
    Verdict verdict(plan_, tap);
    device_.self_test(verdict);
    tap << verdict.line();
    return as_lines(tap.text);
  }
  std::string where() { return describe(device_.setup()); }

 private:
  Plan plan_;
  Device device_;
};

void bind_examples(nb::module_& module) {
  nb::class_<ExampleSource>(module, "Examples")
      .def(nb::init<>())
      .def_rw("paths", &ExampleSource::paths)
      .def_rw("rate", &ExampleSource::rate)
      .def_rw("reset", &ExampleSource::reset)
      .def_rw("stream", &ExampleSource::stream)
      .def("on_note",
           [](ExampleSource& source, const std::function<void(std::string)>& take) {
             source.tell = [take](std::string_view text) { take(as_lines(text)); };
           })
      .def("set_columns",
           [](ExampleSource& source, std::vector<std::string> columns) {
             source.table.columns = std::move(columns);
           })
      .def("set_pictures",
           [](ExampleSource& source, int fit, bool is_bgr, std::vector<double> mean,
              std::vector<double> scale) {
             source.images = {.resize = static_cast<Fit>(fit), .is_bgr = is_bgr};
             if (!scale.empty())
               source.images.scaling = {std::move(mean), std::move(scale), UINT8_MAX};
           })
      .def("add_stack",
           [](ExampleSource& source, const std::string& name, const std::string& type,
              const Shape& shape, const std::function<Tensor(std::int64_t, std::int64_t)>& rows) {
             source.stacks.push_back({name, type_named(type), shape, rows});
           });
  module.def("labels_in", [](Tensor array) {
    return labels_in(Stack::of("the array of labels", std::move(array)));
  });
  module.def(
      "evaluate",
      [](const PlanFile& plan, const DeviceOptions& where, const ExampleSource& source,
         const Labels& labels, const PlanFile* other, bool compares_layers) {
        const Evaluation found =
            evaluate_plan(*plan, with_trailer(where, plan), source, labels,
                          other != nullptr ? &**other : nullptr, compares_layers);
        return std::tuple(to_json(found), as_lines(to_text(found)), to_html(found, "plan"));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
      nb::call_guard<nb::gil_scoped_release>());
}

void bind_compiler(nb::module_& module) {
  nb::class_<ImportOptions>(module, "ImportOptions")
      .def_rw("signature", &ImportOptions::signature)
      .def_rw("shapes", &ImportOptions::shapes)
      .def_rw("least_shapes", &ImportOptions::least_shapes)
      .def_rw("dimensions", &ImportOptions::dimensions)
      .def_rw("operator_files", &ImportOptions::operator_files)
      .def_rw("max_turns", &ImportOptions::max_turns)
      .def_rw("constants", &ImportOptions::constants)
      .def_rw("inputs", &ImportOptions::inputs)
      .def_rw("outputs", &ImportOptions::outputs)
      .def_rw("states", &ImportOptions::states)
      .def_rw("float32", &ImportOptions::computes_in_float32)
      .def_rw("microphones", &ImportOptions::microphones)
      .def_rw("integer_io", &ImportOptions::has_integer_ends)
      .def("add_camera", [](ImportOptions& options, const std::string& name,
                            const CameraOptions& camera) { options.cameras[name] = camera; });
  nb::class_<CameraOptions>(module, "CameraOptions")
      .def(nb::init<>())
      .def_rw("pixels", &CameraOptions::pixels)
      .def_rw("frame", &CameraOptions::frame)
      .def_rw("crop", &CameraOptions::crop)
      .def_rw("bgr", &CameraOptions::is_bgr)
      .def("set_fit", [](CameraOptions& camera, int fit) { camera.fit = static_cast<Fit>(fit); })
      .def("set_scaling",
           [](CameraOptions& camera, std::vector<double> mean, std::vector<double> scale) {
             camera.scaling = {std::move(mean), std::move(scale)};
           });
  nb::class_<MemoryOptions>(module, "MemoryOptions")
      .def_rw("prefetches", &MemoryOptions::prefetches)
      .def_rw("external", &MemoryOptions::external)
      .def_rw("are_all_external", &MemoryOptions::are_all_external);
  nb::class_<CompileOptions>(module, "CompileOptions")
      .def(nb::init<>())
      .def_rw("target", &CompileOptions::target)
      .def_rw("model", &CompileOptions::import)
      .def_rw("memory", &CompileOptions::memory)
      .def_rw("metadata", &CompileOptions::metadata)
      .def_rw("self_test", &CompileOptions::self_test)
      .def_rw("test_inputs", &CompileOptions::test_inputs)
      .def_rw("threads", &CompileOptions::threads)
      .def_rw("winograd", &CompileOptions::winograd)
      .def("set_weights", [](CompileOptions& options,
                             int type) { options.weights = static_cast<WeightType>(type); })
      .def_rw("winograd_tile", &CompileOptions::winograd_tile)
      .def_rw("format", &CompileOptions::format)
      .def_rw("outline", &CompileOptions::outline)
      .def_rw("print_after", &CompileOptions::print_after)
      .def("set_ram",
           [](CompileOptions& options, const std::string& size) { set_ram(options, size); })
      .def("add_pool",
           [](CompileOptions& options, const std::string& pool) { add_pool(options, pool); })
      .def("set_flash",
           [](CompileOptions& options, const std::string& size) { set_flash(options, size); })
      .def("set_quantize",
           [](CompileOptions& options, const std::string& type, bool keeps_float_ends,
              double most_error) {
             options.quantize = {.type = type_named(type),
                                 .keeps_float_ends = keeps_float_ends,
                                 .most_error = most_error};
           })
      .def("add_shaders", [](CompileOptions& options) { options.vulkan.emplace(); });
  using Model = std::variant<nb::bytes, std::filesystem::path>;
  module.def("compile", [](const std::vector<std::pair<std::string, Model>>& models,
                           CompileOptions options, const ExampleSource& examples) {
    options.on_print = [](std::string_view text) {
      const nb::gil_scoped_acquire calls_python;
      nb::print(as_lines(std::string(text)).c_str(), nb::str(""));
    };
    std::vector<ModelFile> files;
    for (const auto& [name, model] : models) {
      const auto* path = std::get_if<std::filesystem::path>(&model);
      if (path == nullptr) {
        files.push_back({name, from_python(std::get<nb::bytes>(model)), "."});
      } else if (models.size() > 1) {
        files.push_back({name, read_file(*path), path->parent_path()});
      }
    }
    Compiled compiled;
    {
      const nb::gil_scoped_release others_may_run;
      const auto compile_with = [&](const CompileOptions& chosen) {
        if (files.empty() && !models.empty())
          return compile(std::get<std::filesystem::path>(models[0].second), chosen);
        return compile(options.quantize ? files : std::move(files), chosen);
      };
      calibrate_with(examples, options, compile_with);
      compiled = compile_with(options);
    }
    for (std::string& text : compiled.notes) text = as_lines(text);
    return std::tuple(to_python(compiled.plan), compiled.notes, as_lines(compiled.quantization));
  });
}

void bind_plans(nb::module_& module) {
  nb::class_<PlanFile>(module, "Plan")
      .def("__init__",
           [](PlanFile* plan, const std::filesystem::path& name, const nb::bytes& bytes) {
             new (plan) PlanFile(name, from_python(bytes));
           })
      .def("select", [](PlanFile& plan, const std::string& name) { plan.select(name); })
      .def("bytes", [](const PlanFile& plan) { return to_python(plan->bytes()); })
      .def("json", [](const PlanFile& plan,
                      const std::string& board) { return to_json(Report(*plan, board)); })
      .def("text",
           [](const PlanFile& plan, const std::string& board) {
             return as_lines(to_text(Report(*plan, board), "plan"));
           })
      .def("html", [](const PlanFile& plan,
                      const std::string& board) { return to_html(Report(*plan, board), "plan"); })
      .def("save", [](const PlanFile& plan, const std::filesystem::path& path) {
        write_files({{OutputFile{path, to_bytes(plan->bytes())}}});
      });
  nb::class_<DeviceOptions>(module, "DeviceOptions")
      .def(nb::init<>())
      .def_rw("gpu", &DeviceOptions::gpu)
      .def_rw("threads", &DeviceOptions::threads)
      .def_rw("board", &DeviceOptions::board)
      .def_rw("port", &DeviceOptions::port)
      .def_rw("operator_files", &DeviceOptions::operator_files)
      .def_rw("via", &DeviceOptions::via)
      .def_rw("may_erase_rollback", &DeviceOptions::may_erase_rollback)
      .def("set_backend",
           [](DeviceOptions& options, const std::string& name) {
             require(name == "auto" || name == "cpu" || name == "vulkan",
                     "there is no backend '{}'; choose auto, cpu or vulkan", name);
             options.backend = name == "auto"  ? monitor::Backend::kAuto
                               : name == "cpu" ? monitor::Backend::kCpu
                                               : monitor::Backend::kVulkan;
           })
      .def("set_isa", [](DeviceOptions& options, const std::string& name) {
        options.isa = parse_isa(name);
        require(options.isa.has_value(), "there is no instruction set '{}'", name);
      });
  const nb::call_guard<nb::gil_scoped_release> others_may_run;
  nb::class_<Session>(module, "Session")
      .def(nb::init<const PlanFile&, const DeviceOptions&>(), nb::keep_alive<1, 2>())
      .def("write", &Session::write, others_may_run)
      .def("run", &Session::run, others_may_run)
      .def("dump", &Session::dump, others_may_run)
      .def("reset", &Session::reset)
      .def("select", &Session::select)
      .def("self_test", &Session::self_test, others_may_run)
      .def("where", &Session::where);
}

void bind_all(nb::module_& module) {
  module.attr("version") = INGOT_VERSION;
  const nb::object error = nb::steal(PyErr_NewException("ingot.Error", nullptr, nullptr));
  module.attr("Error") = error;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& cause) {
          PyErr_SetString(static_cast<PyObject*>(type), as_lines(cause.what()).c_str());
        }
      },
      error.ptr());
  nb::class_<Tensor>(module, "Tensor")
      .def("__init__",
           [](Tensor* tensor, const std::string& type, Shape shape, const nb::bytes& bytes) {
             new (tensor) Tensor{type_named(type), std::move(shape), from_python(bytes)};
           })
      .def_prop_ro("dtype",
                   [](const Tensor& tensor) { return std::string(to_string(tensor.type)); })
      .def_ro("shape", &Tensor::shape)
      .def_prop_ro("data", [](const Tensor& tensor) {
        return nb::bytearray(tensor.bytes.data(), tensor.bytes.size());
      });
  bind_compiler(module);
  bind_plans(module);
  bind_examples(module);
}

}  // namespace
}  // namespace ingot::tools

NB_MODULE(_core, module) { ingot::tools::bind_all(module); }  // NOLINT: the macro is nanobind's.

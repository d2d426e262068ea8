#include "compiler/import/onnx/model.h"

#include <google/protobuf/stubs/logging.h>
#include <onnx/onnx_pb.h>

#include <numeric>

#include "compiler/error.h"
#include "compiler/import/onnx/tensors.h"

namespace ingot::onnx {
namespace {

using Attributes = decltype(NodeDefinition::attributes);
using Opsets = std::map<std::string, std::int64_t>;
template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

// Fields that are newer than the schema that Debian ships.
constexpr int kNodeOverload = 8;
constexpr int kFunctionDefaults = 11;
constexpr int kFunctionOverload = 13;

// Far beyond real models, and reached soon by functions that call themselves or multiply.
constexpr std::size_t kMostCallDepth = 64;
constexpr std::size_t kMostNodes = 1'000'000;

template <typename Message>
std::vector<std::string> newer_field(const Message& message, int number) {
  std::vector<std::string> values;
  for (int i = 0; i < message.unknown_fields().field_count(); ++i) {
    const google::protobuf::UnknownField& field = message.unknown_fields().field(i);
    if (field.number() == number &&
        field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
      values.push_back(field.length_delimited());
  }
  return values;
}

std::string plain_domain(const std::string& domain) { return domain == "ai.onnx" ? "" : domain; }

std::string qualified(const std::string& domain, const std::string& name) {
  return plain_domain(domain).empty() ? name : domain + "." + name;
}

template <typename Message>
std::string function_key(const Message& message, const std::string& name, int overload_field) {
  const std::vector<std::string> overload = newer_field(message, overload_field);
  return qualified(message.domain(), name) + ":" + (overload.empty() ? "" : overload.back());
}

Opsets read_opsets(const Repeated<::onnx::OperatorSetIdProto>& imports, Opsets opsets = {}) {
  for (const auto& entry : imports) opsets[plain_domain(entry.domain())] = entry.version();
  return opsets;
}

DeclaredInput read_declaration(const ::onnx::ValueInfoProto& info) {
  require(info.type().has_tensor_type(),
          "it is not a tensor; sequences, maps and optionals are not supported");
  DeclaredInput declared{.name = info.name(),
                         .type = type_from_code(info.type().tensor_type().elem_type())};
  if (!info.type().tensor_type().has_shape()) return declared;
  auto& dimensions = declared.dimensions.emplace();
  for (const auto& dim : info.type().tensor_type().shape().dim()) {
    dimensions.push_back(dim.has_dim_value() && dim.dim_value() >= 0
                             ? Dimension{dim.dim_value()}
                             : Dimension{{}, dim.dim_param()});
  }
  return declared;
}

// How names and attributes in a function's body resolve at one call. The main graph has a default
// one.
struct Scope {
  Opsets opsets;
  std::string prefix;
  std::map<std::string, std::string> arguments;
  Attributes attributes;
  std::size_t depth = 0;

  std::vector<std::string> resolve(const Repeated<std::string>& names) const {
    std::vector<std::string> resolved;
    for (const std::string& name : names) {
      const auto argument = arguments.find(name);
      resolved.push_back(argument != arguments.end() ? argument->second
                         : name.empty()              ? name
                                                     : prefix + name);
    }
    return resolved;
  }
};

class Reader {
 public:
  Reader(const ::onnx::ModelProto& proto, const std::filesystem::path& folder, Model& model)
      : folder_(folder), model_(model) {
    for (const auto& function : proto.functions())
      functions_[function_key(function, function.name(), kFunctionOverload)] = &function;
  }

  void read_nodes(const Repeated<::onnx::NodeProto>& nodes, const Scope& scope) {
    for (const auto& proto : nodes) {
      require(++visited_ <= kMostNodes, "it has more than {} nodes", kMostNodes);
      NodeDefinition node{.op = qualified(proto.domain(), proto.op_type()),
                          .inputs = scope.resolve(proto.input()),
                          .outputs = scope.resolve(proto.output())};
      node.name = !proto.name().empty()   ? scope.prefix + proto.name()
                  : !node.outputs.empty() ? node.outputs[0]
                                          : node.op;
      if (const auto opset = scope.opsets.find(plain_domain(proto.domain()));
          opset != scope.opsets.end())
        node.opset = opset->second;
      for (const auto& attribute : proto.attribute()) {
        if (attribute.ref_attr_name().empty()) {
          node.attributes[attribute.name()] = read_attribute(attribute);
        } else if (const auto given = scope.attributes.find(attribute.ref_attr_name());
                   given != scope.attributes.end()) {
          node.attributes[attribute.name()] = given->second;
        }
      }
      const auto function = functions_.find(function_key(proto, proto.op_type(), kNodeOverload));
      if (function != functions_.end()) {
        read_call(*function->second, std::move(node), scope);
      } else {
        model_.nodes.push_back(std::move(node));
      }
    }
  }

 private:
  void read_call(const ::onnx::FunctionProto& function, NodeDefinition call, const Scope& caller) {
    require(caller.depth < kMostCallDepth,
            "its function '{}' calls itself, or is more than {} calls deep", function.name(),
            kMostCallDepth);
    // Calls may share a name, so the count keeps their tensors apart.
    Scope scope{read_opsets(function.opset_import(), caller.opsets),
                fmt::format("{}:{}/", call.name, visited_),
                {},
                std::move(call.attributes),
                caller.depth + 1};
    call.inputs.resize(static_cast<std::size_t>(function.input_size()));
    for (int i = 0; i < function.input_size(); ++i)
      scope.arguments[function.input(i)] = call.inputs[static_cast<std::size_t>(i)];
    for (const std::string& bytes : newer_field(function, kFunctionDefaults)) {
      ::onnx::AttributeProto attribute;
      if (attribute.ParseFromString(bytes))
        scope.attributes.emplace(attribute.name(), read_attribute(attribute));
    }
    read_nodes(function.node(), scope);
    const std::vector<std::string> results = scope.resolve(function.output());
    for (std::size_t i = 0; i < std::min(results.size(), call.outputs.size()); ++i) {
      model_.nodes.push_back({.op = "Identity",
                              .opset = 1,
                              .name = call.name,
                              .inputs = {results[i]},
                              .outputs = {call.outputs[i]}});
    }
  }

  Attribute read_attribute(const ::onnx::AttributeProto& proto) const {
    using Kind = ::onnx::AttributeProto;
    switch (proto.type()) {
      case Kind::INT: return proto.i();
      case Kind::FLOAT: return proto.f();
      case Kind::STRING: return proto.s();
      case Kind::INTS: return std::vector<std::int64_t>(proto.ints().begin(), proto.ints().end());
      case Kind::FLOATS: return std::vector<float>(proto.floats().begin(), proto.floats().end());
      case Kind::STRINGS:
        return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
      case Kind::TENSOR: try { return read_tensor(proto.t(), folder_);
        } catch (const Error& error) {
          return Unreadable{error.what()};
        }
      default: return Unreadable{"its kind is not supported"};
    }
  }

  const std::filesystem::path& folder_;
  Model& model_;
  std::map<std::string, const ::onnx::FunctionProto*> functions_;
  std::size_t visited_ = 0;
};

::onnx::ModelProto parse(Bytes file) {
  // Every writer puts the IR version, field 1, first.
  const bool begins_as_onnx = file[0] == std::byte{0x08};
  const google::protobuf::LogSilencer silence;
  ::onnx::ModelProto proto;
  const bool is_whole = proto.ParseFromArray(file.data(), static_cast<int>(file.size())) &&
                        proto.has_graph() && proto.opset_import_size() != 0;
  require(is_whole, "{}",
          begins_as_onnx ? "it begins as an ONNX model, but is truncated or damaged"
                         : "it is not an ONNX or TFLite model");
  return proto;
}

}  // namespace

Model read_model(Bytes file, const std::filesystem::path& folder) {
  ::onnx::ModelProto proto = parse(std::move(file));
  Model model;
  for (auto& initializer : *proto.mutable_graph()->mutable_initializer()) {
    auto& slot = model.initializers[initializer.name()];
    try {
      if (initializer.data_type() == ::onnx::TensorProto::STRING) {
        model.labels[initializer.name()].assign(initializer.string_data().begin(),
                                                initializer.string_data().end());
        Shape positions(static_cast<std::size_t>(initializer.string_data_size()));
        std::iota(positions.begin(), positions.end(), 0);
        slot = Tensor::of({initializer.dims().begin(), initializer.dims().end()}, positions);
      } else {
        slot = read_tensor(initializer, folder);
      }
    } catch (const Error& error) {
      slot = Unreadable{error.what()};
    }
    std::string().swap(*initializer.mutable_raw_data());  // One copy of the weights is enough.
  }
  const ::onnx::GraphProto& graph = proto.graph();
  for (const auto& sparse : graph.sparse_initializer())
    model.initializers[sparse.values().name()] = Unreadable{"sparse weights are not supported"};
  for (const auto& input : graph.input()) {
    try {
      if (!model.initializers.contains(input.name()))
        model.inputs.push_back(read_declaration(input));
    } catch (const Error& error) {
      fail("input '{}': {}", input.name(), error.what());
    }
  }
  for (const auto& output : graph.output()) model.outputs.push_back(output.name());
  for (const auto& info : graph.value_info()) {
    try {
      model.declared[info.name()] = read_declaration(info);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): these are only hints.
    }
  }
  Reader(proto, folder, model).read_nodes(graph.node(), {read_opsets(proto.opset_import())});
  return model;
}

}  // namespace ingot::onnx

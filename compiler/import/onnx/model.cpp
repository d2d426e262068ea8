// Parses an ONNX file with protobuf into a `Model`, and inlines the model's local functions.
#include "compiler/import/onnx/model.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/wire_format_lite.h>
#include <onnx/onnx_pb.h>

#include <numeric>
#include <ranges>
#include <set>

#include "compiler/import/onnx/order.h"
#include "compiler/import/onnx/tensors.h"
#include "compiler/ir/limits.h"
#include "compiler/ir/refusals.h"

namespace ingot::onnx {
namespace {

using Attributes = decltype(NodeDefinition::attributes);
using Opsets = std::map<std::string, std::int64_t>;
template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

// The numbers of protobuf fields that are newer than the ONNX schema that Debian ships. They are
// read as unknown fields.
constexpr int kNodeOverload = 8;
constexpr int kFunctionDefaults = 11;
constexpr int kFunctionOverload = 13;

// Returns the unknown fields in their wire format, which is how Protobuf's lite runtime keeps them.
template <typename Fields>
std::string encoded(const Fields& fields) {
  std::string bytes;
  if constexpr (std::is_same_v<Fields, std::string>) {
    bytes = fields;
  } else {
    fields.SerializeToString(&bytes);
  }
  return bytes;
}

template <typename Message>
std::vector<std::string> newer_field(const Message& message, int number) {
  using Wire = google::protobuf::internal::WireFormatLite;
  const std::string fields = encoded(message.unknown_fields());
  google::protobuf::io::CodedInputStream stream(
      reinterpret_cast<const std::uint8_t*>(fields.data()), static_cast<int>(fields.size()));
  std::vector<std::string> values;
  for (std::uint32_t tag = stream.ReadTag(); tag != 0; tag = stream.ReadTag()) {
    if (tag == Wire::MakeTag(number, Wire::WIRETYPE_LENGTH_DELIMITED)) {
      Wire::ReadBytes(&stream, &values.emplace_back());
    } else {
      Wire::SkipField(&stream, tag);
    }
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

// Resolves tensor names and attribute references inside a subgraph, or inside one call of a
// function. The main graph uses a scope that leaves names unchanged.
struct Scope {
  Opsets opsets;
  std::string prefix;
  std::map<std::string, std::string> arguments;
  Attributes attributes;
  std::size_t depth = 0;
  // For a subgraph, the enclosing scope, which resolves the names that the subgraph does not
  // define.
  const Scope* around = nullptr;

  std::string resolve(const std::string& name) const {
    if (const auto argument = arguments.find(name); argument != arguments.end())
      return argument->second;
    return around != nullptr ? around->resolve(name) : name.empty() ? name : prefix + name;
  }
  std::vector<std::string> resolve(const Repeated<std::string>& names) const {
    std::vector<std::string> resolved;
    for (const std::string& name : names) resolved.push_back(resolve(name));
    return resolved;
  }
};

// Appends to `captures` the names of the tensors that `subgraph` reads but does not define.
void add_captures(const Subgraph& subgraph, std::vector<std::string>& captures) {
  std::set<std::string> read(subgraph.outputs.begin(), subgraph.outputs.end());
  for (const NodeDefinition& node : std::views::reverse(subgraph.nodes)) {
    for (const std::string& name : node.outputs) read.erase(name);
    read.insert(node.inputs.begin(), node.inputs.end());
    read.insert(node.captures.begin(), node.captures.end());
  }
  for (const std::string& name : subgraph.inputs) read.erase(name);
  read.erase("");
  captures.insert(captures.end(), read.begin(), read.end());
}

class Reader {
 public:
  Reader(const ::onnx::ModelProto& proto, const std::filesystem::path& folder, Model& model)
      : folder_(folder), model_(model) {
    for (const auto& function : proto.functions())
      functions_[function_key(function, function.name(), kFunctionOverload)] = &function;
  }

  void read_initializer(const ::onnx::TensorProto& proto, const std::string& name) {
    auto& slot = model_.initializers[name];
    try {
      if (proto.data_type() == ::onnx::TensorProto::STRING) {
        model_.labels[name].assign(proto.string_data().begin(), proto.string_data().end());
        Shape positions(static_cast<std::size_t>(proto.string_data_size()));
        std::iota(positions.begin(), positions.end(), 0);
        slot = Tensor::of({proto.dims().begin(), proto.dims().end()}, positions);
      } else if (is_int4(proto)) {
        slot = read_int4_tensor(proto, folder_);
        model_.int4_initializers.insert(name);
      } else {
        slot = read_tensor(proto, folder_);
      }
    } catch (const Error& error) {
      slot = Unreadable{error.what()};
    }
  }

  void read_nodes(const Repeated<::onnx::NodeProto>& nodes, Scope& scope,
                  std::vector<NodeDefinition>& into) {
    for (const auto& proto : nodes) {
      require(++visited_ <= limits::kModelNodes, "it has more than {} nodes", limits::kModelNodes);
      NodeDefinition node{.op = qualified(proto.domain(), proto.op_type()),
                          .inputs = scope.resolve(proto.input())};
      node.name = !proto.name().empty()      ? scope.prefix + proto.name()
                  : proto.output_size() != 0 ? scope.prefix + proto.output(0)
                                             : node.op;
      if (const auto opset = scope.opsets.find(plain_domain(proto.domain()));
          opset != scope.opsets.end())
        node.opset = opset->second;
      for (const auto& attribute : proto.attribute()) {
        if (attribute.ref_attr_name().empty()) {
          node.attributes[attribute.name()] = read_attribute(attribute, scope);
        } else if (const auto given = scope.attributes.find(attribute.ref_attr_name());
                   given != scope.attributes.end()) {
          node.attributes[attribute.name()] = given->second;
        }
      }
      for (const auto& [name, attribute] : node.attributes) {
        if (const auto* subgraph = std::get_if<std::shared_ptr<Subgraph>>(&attribute))
          add_captures(**subgraph, node.captures);
      }
      node.outputs = scope.resolve(proto.output());
      const auto function = functions_.find(function_key(proto, proto.op_type(), kNodeOverload));
      if (function != functions_.end()) {
        read_call(*function->second, std::move(node), scope, into);
      } else {
        into.push_back(std::move(node));
      }
    }
  }

 private:
  // Returns the model-wide name for a tensor that `scope` defines. Different subgraphs may use the
  // same names, so a subgraph's tensors get a unique numeric suffix.
  std::string define(const std::string& name, Scope& scope) {
    if (scope.around == nullptr || name.empty()) return scope.resolve(name);
    return scope.arguments[name] = fmt::format("{}@{}", name, ++defined_);
  }

  std::shared_ptr<Subgraph> read_subgraph(const ::onnx::GraphProto& proto, const Scope& around) {
    require(around.depth < limits::kDepth, "its subgraphs are more than {} deep", limits::kDepth);
    Scope scope{around.opsets, around.prefix, {}, around.attributes, around.depth + 1, &around};
    auto subgraph = std::make_shared<Subgraph>();
    for (const auto& initializer : proto.initializer())
      read_initializer(initializer, define(initializer.name(), scope));
    for (const auto& input : proto.input()) {
      if (!scope.arguments.contains(input.name()))
        subgraph->inputs.push_back(define(input.name(), scope));
    }
    for (const auto& node : proto.node()) {
      for (const std::string& name : node.output()) define(name, scope);
    }
    read_nodes(proto.node(), scope, subgraph->nodes);
    sort_topologically(subgraph->nodes);
    for (const auto& output : proto.output())
      subgraph->outputs.push_back(scope.resolve(output.name()));
    return subgraph;
  }

  void read_call(const ::onnx::FunctionProto& function, NodeDefinition call, const Scope& caller,
                 std::vector<NodeDefinition>& into) {
    require(caller.depth < limits::kDepth,
            "its function '{}' calls itself, or is more than {} calls deep", function.name(),
            limits::kDepth);
    // Two calls may have the same name, so the prefix of their tensors includes a running node
    // count.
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
        scope.attributes.emplace(attribute.name(), read_attribute(attribute, scope));
    }
    read_nodes(function.node(), scope, into);
    const std::vector<std::string> results = scope.resolve(function.output());
    for (std::size_t i = 0; i < std::min(results.size(), call.outputs.size()); ++i) {
      into.push_back({.op = "Identity",
                      .opset = 1,
                      .name = call.name,
                      .inputs = {results[i]},
                      .outputs = {call.outputs[i]}});
    }
  }

  Attribute read_attribute(const ::onnx::AttributeProto& proto, const Scope& scope) {
    using Kind = ::onnx::AttributeProto;
    switch (proto.type()) {
      case Kind::INT: return proto.i();
      case Kind::FLOAT: return proto.f();
      case Kind::STRING: return proto.s();
      case Kind::INTS: return std::vector<std::int64_t>(proto.ints().begin(), proto.ints().end());
      case Kind::FLOATS: return std::vector<float>(proto.floats().begin(), proto.floats().end());
      case Kind::STRINGS:
        return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
      case Kind::GRAPH: return read_subgraph(proto.g(), scope);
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
  std::size_t defined_ = 0;
};

::onnx::ModelProto parse(Bytes file) {
  // Every ONNX writer puts the IR version (field 1) first, so a model starts with that field's tag.
  const bool begins_as_onnx = file[0] == std::byte{0x08};
  const google::protobuf::LogSilencer silence;
  ::onnx::ModelProto proto;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(file.data()),
                                                static_cast<int>(file.size()));
  // Each level of subgraph nests three protobuf messages. This limit allows twice the supported
  // depth, so that `read_subgraph` can report excessive nesting with a clear message.
  stream.SetRecursionLimit(6 * limits::kDepth);
  const bool is_whole = proto.ParseFromCodedStream(&stream) && stream.ConsumedEntireMessage() &&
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
  Reader reader(proto, folder, model);
  for (auto& initializer : *proto.mutable_graph()->mutable_initializer()) {
    reader.read_initializer(initializer, initializer.name());
    std::string().swap(*initializer.mutable_raw_data());  // Frees protobuf's copy of the weights.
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
  // These declarations are only hints, so one that cannot be read is no error.
  for (const auto* infos : {&graph.value_info(), &graph.output()}) {
    for (const auto& info : *infos)
      succeeds([&] { model.declared.insert_or_assign(info.name(), read_declaration(info)); });
  }
  Scope scope{read_opsets(proto.opset_import())};
  model.opset = scope.opsets.contains("") ? scope.opsets.at("") : 0;
  reader.read_nodes(graph.node(), scope, model.nodes);
  sort_topologically(model.nodes);
  return model;
}

}  // namespace ingot::onnx

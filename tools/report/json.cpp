// Builds the JSON for `ingot inspect`, for `ingot bench` and for a dump's index.
#include "tools/report/json.h"

#include <nlohmann/json.hpp>

#include "host/lengths.h"
#include "kernels/catalog/catalog.h"
#include "tools/files/plan_file.h"
#include "tools/report/dump.h"
#include "tools/report/evaluation.h"
#include "tools/report/instructions.h"
#include "tools/report/model.h"
#include "tools/report/repeats.h"
#include "tools/report/report.h"
#include "tools/report/timings.h"
#include "tools/report/tuning.h"

namespace ingot::tools {
namespace {

using Json = nlohmann::ordered_json;

// Serialises `json` as ASCII. Names from a model may hold any bytes, so invalid UTF-8 is replaced
// with U+FFFD.
std::string dump(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

template <typename MakeItem>
Json array_of(std::size_t count, MakeItem make_item) {
  Json array = Json::array();
  for (std::size_t i = 0; i < count; ++i) array.push_back(make_item(i));
  return array;
}

Json port_json(const TensorInfo& port) {
  Json json{{"name", port.name}, {"dtype", to_string(port.type)}, {"shape", shape_of(port)}};
  if (!port.alias.empty()) json["alias"] = port.alias;
  for (std::size_t axis = 0; axis < port.shape.size(); ++axis) {
    if (length_number(port, axis) != 0) json["bounded_axes"].push_back(axis);
  }
  if (port.is_external) json["external"] = true;
  if (port.scale != 0) {
    json["scale"] = port.scale;
    json["zero_point"] = port.zero_point;
  }
  return json;
}

Json step_json(const Plan& plan, std::size_t index) {
  const StepInfo step = plan.step(index);
  return {{"name", step.name},
          {"kernel", entry_of(*step.kernel).family},
          {"entry", step.kernel->name},
          {"vulkan", step.has_shader},
          {"work", plan.step_work(index)}};
}

}  // namespace

std::string to_json(const Evaluation& evaluation) {
  Json json{{"examples", evaluation.examples}};
  for (const auto& [key, count] : {std::pair("accuracy", evaluation.right),
                                   std::pair("other_accuracy", evaluation.others_right),
                                   std::pair("agreement", evaluation.agreeing)}) {
    if (count) json[key] = static_cast<double>(*count) / static_cast<double>(evaluation.examples);
  }
  if (evaluation.error) json["error"] = *evaluation.error;
  if (!evaluation.classes.empty()) json["classes"] = evaluation.classes;
  for (const auto& [cell, count] : evaluation.confusion)
    json["confusion"].push_back(
        {{"expected", cell.first}, {"given", cell.second}, {"count", count}});
  for (const auto& [name, error] : evaluation.layers)
    json["layers"].push_back({{"tensor", name}, {"error", error}});
  return dump(json);
}

std::string to_json(const Report& report) {
  const Plan& plan = report.plan;
  Json metadata = Json::object();
  for (std::size_t i = 0; i < plan.metadata_count(); ++i)
    metadata[std::string(plan.metadata(i).key)] = plan.metadata(i).value;
  const auto input = [&](std::size_t i) { return port_json(plan.input(i)); };
  const auto output = [&](std::size_t i) {
    Json json = port_json(plan.output(i));
    for (std::int64_t number = 0; std::cmp_less(number, plan.label_count(i)); ++number)
      json["labels"].push_back(plan.label(i, number));
    return json;
  };
  const auto step = [&](std::size_t i) {
    Json json = step_json(plan, i);
    const StepReport& facts = report.steps[i];
    json["tuned"] = why_untuned(plan, i).empty();
    if (facts.instructions) json["estimated_instructions"] = *facts.instructions;
    json["work"] = facts.work;
    json["weight_bytes"] = facts.weight_bytes;
    json["live_bytes"] = facts.live_bytes;
    if (facts.result == nullptr) return json;
    json["dtype"] = to_string(facts.result->type());
    json["shape"] = facts.result->source.shape;
    if (facts.result->is_source) json["tensor"] = facts.result->source.name;
    return json;
  };
  Json json{{"target", plan.target()},
            {"format", format_of(plan)},
            {"later_kernels", later_kernels(plan)},
            {"plan_bytes", plan.bytes().size()},
            {"arena_bytes", plan.arena_bytes()},
            {"state_bytes", plan.state_bytes()},
            {"ram_bytes", ram_bytes(plan)},
            {"consumes_inputs", plan.consumes_inputs()},
            {"work", plan.work()},
            {"threads", plan.threads()},
            {"self_test", plan.has_self_test()},
            {"metadata", metadata},
            {"inputs", array_of(plan.input_count(), input)},
            {"outputs", array_of(plan.output_count(), output)},
            {"steps", array_of(plan.step_count(), step)}};
  if (const auto count = estimate_instructions(plan)) json["estimated_instructions"] = *count;
  for (std::size_t i = 0; i < plan.length_count(); ++i) {
    const LengthInfo length = plan.length(i);
    json["lengths"].push_back(
        {{"name", length.name}, {"least", length.least}, {"most", length.most}});
  }
  for (const auto& [steps, most, is_of_bands] : repeats_of(plan))
    json["repeats"].push_back({{"first_step", steps.begin},
                               {"last_step", steps.end - 1},
                               {"most_turns", most},
                               {"of_bands", is_of_bands}});
  for (const std::string_view name : entry_point_names(plan)) json["entry_points"].push_back(name);
  for (const PoolReport& pool : report.pools)
    json["pools"].push_back({{"name", pool.info.name},
                             {"bytes", pool.info.bytes},
                             {"capacity_bytes", pool.info.capacity_bytes},
                             {"prefetched_bytes", pool.prefetched_bytes},
                             {"estimated_accesses", pool.accesses}});
  if (report.fit) json["fits"] = report.fit->faults.empty();
  return dump(json);
}

std::string to_json(const ModelSummary& summary) {
  const auto ports = [](const std::vector<ModelSummary::Port>& list) {
    return array_of(list.size(), [&](std::size_t i) -> Json {
      return {{"name", list[i].name}, {"alias", list[i].alias}, {"type", list[i].type}};
    });
  };
  return dump({{"model", summary.format},
               {"signatures", summary.signatures},
               {"inputs", ports(summary.inputs)},
               {"outputs", ports(summary.outputs)},
               {"operators", count_operators(summary)},
               {"nodes", array_of(summary.nodes.size(),
                                  [&](std::size_t i) -> Json {
                                    return {{"operator", summary.nodes[i].op},
                                            {"outputs", ports(summary.nodes[i].outputs)}};
                                  })},
               {"is_supported", summary.obstacles.empty()},
               {"obstacles", summary.obstacles}});
}

std::string to_json(std::span<const Dumped> results) {
  return dump(array_of(results.size(), [&](std::size_t i) {
    const Dumped& result = results[i];
    return Json{{"step", result.step},
                {"tensor", result.is_source ? Json(result.name) : Json()},
                {"file", result.file}};
  }));
}

std::string to_json(const Plan& plan, const Timings& timings) {
  const auto add_count = [&](Json& json, double us) {
    if (timings.counter) json[std::string(timings.counter->unit)] = timings.counter->count(us);
  };
  const auto step = [&](std::size_t i) {
    Json json = step_json(plan, i);
    json["min_us"] = timings.steps[i].min_us;
    json["median_us"] = timings.steps[i].median_us;
    add_count(json, timings.steps[i].median_us);
    return json;
  };
  Json json{{"backend", timings.setup.backend},
            {"isa", timings.setup.isa},
            {"gpu", timings.setup.backend == "vulkan" ? Json(timings.setup.gpu) : Json()},
            {"threads", timings.setup.threads},
            {"emulated", timings.is_emulated},
            {"runs", timings.whole.runs},
            {"load_us", timings.load_us},
            {"min_us", timings.whole.min_us},
            {"median_us", timings.whole.median_us}};
  add_count(json, timings.whole.median_us);
  if (!timings.counter) json["first_us"] = timings.first_us;
  if (timings.stack_bytes) json["stack_bytes"] = *timings.stack_bytes;
  json["steps"] = array_of(timings.steps.size(), step);
  return dump(json);
}

}  // namespace ingot::tools

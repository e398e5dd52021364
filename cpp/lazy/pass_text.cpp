#include "lazy/pass_text.hpp"

#include <algorithm>

#include "array/access.hpp"
#include "base/text.hpp"
#include "lazy/kernel_text.hpp"

namespace gpula {
namespace {

// Host data, views and users' kernels can put any byte in a boolean. As in NumPy, all but 0 are
// true.
const char* load_suffix(DType dtype) { return dtype == DType::boolean ? " != 0" : ""; }

// Mesa 22.3 can drop a struct's members of one byte. A wider sum wraps to the same low bits.
DType widened(DType dtype) { return item_size(dtype) == 1 ? DType::int32 : dtype; }

const char* extreme_of_nothing(const Step& fold) {
  if (fold.dialect == Dialect::r && is_r_type(fold.result_dtype)) return "NA_int";
  if (!is_floating(fold.result_dtype)) return "0";
  if (fold.dialect == Dialect::numpy) return "NAN";
  return fold.fold == Fold::min ? "INFINITY" : "-INFINITY";
}

/// Step i is the variable vi, leaf i is ini with the layout ati, output i is outi with the layout
/// toi, and extra i is ki.
class PassWriter {
 public:
  PassWriter(const Pass& pass, const std::vector<LoopAxis>& axes, bool flat)
      : pass_(pass), axes_(axes), flat_(flat) {}

  void define_operands(Program& program) const {
    std::string parameters;
    std::string names;
    const auto add = [&](const std::string& type, const std::string& name) {
      append(parameters, ", ", type, " ", name);
      append(names, ", ", name);
    };
    for (std::size_t i = 0; i < pass_.leaves.size(); ++i) {
      const Pass::Leaf& leaf = pass_.leaves[i];
      if (leaf.buffer) add(text("global const ", kernel_type(leaf.dtype), '*'), text("in", i));
      add("Layout", text("at", i));
    }
    for (std::size_t i = 0; i < pass_.outputs.size(); ++i) {
      add(text("global ", type_of(pass_.outputs[i].step), '*'), text("out", i));
      add("Layout", text("to", i));
    }
    for (std::size_t i = 0; i < pass_.extras.size(); ++i) add(type_of_extra(i), text('k', i));
    program.define("RANK", static_cast<std::int64_t>(axes_.size()))
        .define("OPERAND_PARAMETERS", parameters)
        .define("OPERANDS", names)
        .prepend("#include \"lazy/fused.cl\"");
    std::vector<Helper> helpers;
    for (const Step& step : pass_.steps) {
      if (step.kind == Step::Kind::apply) add_helpers(helpers, step);
    }
    for (const Helper& helper : helpers) program.prepend(helper_text(helper));
  }

  std::string element_functions(int value) const {
    const std::size_t outputs = pass_.outputs.size();
    std::string members;
    std::string values;
    std::string stores;
    for (std::size_t i = 0; i < outputs; ++i) {
      value = pass_.outputs[i].step;
      members += text("  ", kernel_type(widened(pass_.dtype_of(value))), " r", i, ";\n");
      values += name_of(value) + ", ";
      stores += store(i, outputs > 1 ? text("result.r", i) : "result");
    }
    std::string code = outputs > 1 ? "typedef struct {\n" + members + "} RESULT;\n"
                                   : text("#define RESULT ", type_of(value), '\n');
    code += "INLINE RESULT element(const long* index OPERAND_PARAMETERS) {\n" + declarations();
    for (int step = 0; step < step_count(); ++step) code += statement(step);
    code += text("const RESULT result = ", outputs > 1 ? '{' + values + '}' : name_of(value),
                 ";\nreturn result;\n}\n");
    if (outputs == 0) return code;
    return code + "INLINE void store(RESULT result, const long* index OPERAND_PARAMETERS) {\n" +
           stores + '}';
  }

  void define_folds(Program& program) const {
    for (int i = 0; i < step_count(); ++i) {
      const Step& step = pass_.steps[i];
      if (step.kind != Step::Kind::fold) continue;
      describe_value_type(program, widened(step.operand_dtype), step.dialect);
      program.define("STEP", i)
          .define(macro_name(step.fold), "")
          .define("OUTPUT", type_of(i))
          .define("SKIPS_MISSING", step.skips_missing)
          .define("OF_NOTHING", extreme_of_nothing(step))
          .prepend(text("#include \"lazy/fold_step.cl\"\n#undef ", macro_name(step.fold)));
    }
  }

  std::string sweeps_function(bool keeps, std::uint64_t unit_strides) const {
    std::string code =
        "INLINE void sweep_line(Lane lane, Extents extent, local Room* shared, "
        "global Room* partials OPERAND_PARAMETERS) {\n";
    code += "LOCATE_LINE;\n";
    const std::size_t leaves = pass_.leaves.size();
    for (std::size_t i = 0; i < leaves + pass_.outputs.size(); ++i) {
      if (unit_strides >> i & 1) code += layout_of(i) + ".stride[0] = 1;\n";
      code += i >= leaves              ? text("MOVE(out", i - leaves, ", ")
              : pass_.leaves[i].buffer ? text("MOVE(in", i, ", ")
                                       : "MOVE_COUNTER(";
      code += layout_of(i) + ");\n";
    }
    code += declarations() + line_statements(0);
    const int sweeps = pass_.sweeps();
    std::vector<bool> is_known(step_count());
    for (int sweep = 1; sweep <= sweeps; ++sweep) {
      if (!keeps) is_known.assign(step_count(), false);
      code += sweep_loop(sweep, sweep == sweeps, is_known);
      code += meeting(sweep, sweep == sweeps) + line_statements(sweep);
    }
    for (std::size_t i = 0; i < pass_.outputs.size(); ++i) {
      const Pass::Output& output = pass_.outputs[i];
      if (!pass_.varies(output.strides)) code += store(i, name_of(output.step));
    }
    return code + '}';
  }

 private:
  int step_count() const { return static_cast<int>(pass_.steps.size()); }
  const char* type_of(int step) const { return kernel_type(pass_.dtype_of(step)); }
  bool has_slots(int step) const { return pass_.lines && pass_.steps[step].varies; }

  bool is_fold_of(int step, int sweep) const {
    return pass_.steps[step].kind == Step::Kind::fold && pass_.steps[step].sweeps == sweep;
  }

  std::string type_of_extra(std::size_t slot) const {
    const Pass::Extra& extra = pass_.extras[slot];
    if (const auto* scalar = std::get_if<Scalar>(&extra)) return kernel_type(scalar->dtype());
    if (std::holds_alternative<WarningFlags*>(extra)) return "global int*";
    const auto reader = std::find_if(pass_.steps.begin(), pass_.steps.end(), [&](const Step& step) {
      return step.kind == Step::Kind::look_up && step.slot == static_cast<int>(slot);
    });
    return text("global const ", kernel_type(reader->result_dtype), '*');
  }

  std::string name_of(int step) const {
    if (pass_.steps[step].kind == Step::Kind::scalar) return text('k', +pass_.steps[step].slot);
    return text('v', step, has_slots(step) ? "[slot]" : "");
  }

  std::string layout_of(std::size_t array) const {
    const std::size_t leaves = pass_.leaves.size();
    return array < leaves ? text("at", array) : text("to", array - leaves);
  }

  std::string address_of(std::size_t array) const {
    if (!flat_) return "address(" + layout_of(array) + ", index)";
    const std::string layout = layout_of(array);
    const std::string pattern = stride_pattern(axes_, array);
    std::string sum = layout + ".offset";
    if (pattern == "d") return sum + (axes_.size() > 1 ? " + index[RANK]" : " + index[0]");
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (pattern[axis] != '0') sum += text(" + index[", axis, ']');
      if (pattern[axis] == 'n') sum += text(" * ", layout, ".stride[", axis, ']');
    }
    return sum;
  }

  std::string store(std::size_t output, const std::string& value) const {
    return text("out", output, '[', address_of(pass_.leaves.size() + output), "] = ", value, ";\n");
  }

  std::string declarations() const {
    std::string code;
    for (int i = 0; i < step_count(); ++i) {
      if (pass_.steps[i].kind == Step::Kind::scalar) continue;
      code += text(type_of(i), " v", i, has_slots(i) ? "[BATCH];\n" : ";\n");
    }
    return code;
  }

  static std::string flagging(const Step& step, const std::string& condition) {
    if (step.slot < 0) return "";
    return text("if (", condition, ") k", step.slot + 1, "[k", +step.slot, "] = 1;\n");
  }

  std::string statement(int number) const {
    const Step& step = pass_.steps[number];
    const std::string name = name_of(number);
    const auto input = [&](int i) { return name_of(step.inputs[i]); };
    const auto set_to = [&](const auto&... parts) { return text(name, " = ", parts..., ";\n"); };
    const char* suffix = load_suffix(step.result_dtype);
    switch (step.kind) {
      case Step::Kind::load:
        return set_to("in", +step.slot, '[', address_of(step.slot), ']', suffix);
      case Step::Kind::position:
        return set_to(address_of(step.slot));
      case Step::Kind::convert:
        return set_to(conversion_text(input(0), pass_.dtype_of(step.inputs[0]), step.result_dtype));
      case Step::Kind::warn:
        return set_to(input(0)) + flagging(step, input(0));
      case Step::Kind::look_up:
        return set_to(input(0), " < 0 ? ", input(1), " : k", +step.slot, '[', input(0), ']',
                      suffix);
      case Step::Kind::apply: {
        std::string code = "{\n";
        for (int i = 0; i < step.arity; ++i) {
          code += text("const ", type_of(step.inputs[i]), ' ', "abcdef"[i], " = ", input(i), ";\n");
        }
        code += set_to(operation_text(step));
        return code + (step.slot < 0 ? "" : flagging(step, warning_condition(step, name))) + "}\n";
      }
      default:
        return "";
    }
  }

  // The values that are one for a whole line, and that become known with a sweep.
  std::string line_statements(int sweep) const {
    std::string code;
    for (int i = 0; i < step_count(); ++i) {
      if (!has_slots(i) && pass_.steps[i].sweeps == sweep) code += statement(i);
    }
    return code.empty() ? code : "if (lane.has_line) {\n" + code + "}\n";
  }

  // Stores wait for the last sweep, so that an output may be the memory of a leaf.
  std::string sweep_loop(int sweep, bool is_last, std::vector<bool>& is_known) const {
    std::vector<bool> is_needed(step_count());
    std::string states, terms, filling, folding, stores;  // NOLINT(readability-isolate-declaration)
    for (int i = 0; i < step_count(); ++i) {
      if (!is_fold_of(i, sweep)) continue;
      const Step& fold = pass_.steps[i];
      is_needed[fold.inputs[0]] = true;
      states += text("State", i, " state", i, " = nothing", i, "();\n");
      terms += text(kernel_type(widened(fold.operand_dtype)), " terms", i, "[BATCH];\n");
      filling += text("terms", i, "[slot] = ", name_of(fold.inputs[0]), ";\n");
      folding += text("state", i, " = with_batch", i, "(state", i, ", terms", i, ", batch);\n");
    }
    for (std::size_t i = 0; i < pass_.outputs.size() && is_last; ++i) {
      const Pass::Output& output = pass_.outputs[i];
      if (!pass_.varies(output.strides)) continue;
      is_needed[output.step] = true;
      stores += store(i, name_of(output.step));
    }
    std::string work;
    for (int i = step_count() - 1; i >= 0; --i) {
      if (!is_needed[i] || is_known[i] || !has_slots(i)) continue;
      is_known[i] = true;
      work.insert(0, statement(i));
      const Step& step = pass_.steps[i];
      for (int input = 0; input < step.arity; ++input) is_needed[step.inputs[input]] = true;
    }
    if (!stores.empty())
      stores = "EACH_SLOT if (IS_FILLED) {\nLOCATE(PLACE(slot));\n" + stores + "}\n";
    return states + "EACH_BATCH {\n" + terms + "EACH_SLOT {\nLOCATE_SLOT;\n" + work + filling +
           "}\n" + folding + stores + "}\n";
  }

  // Where the lanes of a line pool their states. After the last sweep, only the first lane goes on.
  std::string meeting(int sweep, bool is_last) const {
    std::string pooling;
    std::string finishing;
    int folds = 0;
    for (int i = 0; i < step_count(); ++i) {
      if (!is_fold_of(i, sweep)) continue;
      const Step& fold = pass_.steps[i];
      pooling += text("state", i, " = pooled", i, "(state", i, ", lane, shared, partials, ",
                      folds++, ");\n");
      finishing += text('v', i, " = finished", i, "(state", i, ", lane.line_length",
                        fold.arity > 1 ? ", " + name_of(fold.inputs[1]) : "", ");\n");
      if (!is_last) finishing += text('v', i, " = shared_out", i, "(v", i, ", lane, shared);\n");
    }
    return pooling + (is_last ? "if (!lane.finishes) return;\n" : "") + finishing;
  }

  const Pass& pass_;
  const std::vector<LoopAxis>& axes_;
  bool flat_;
};

}  // namespace

std::string stride_pattern(const std::vector<LoopAxis>& axes, std::size_t array) {
  std::string pattern;
  std::int64_t dense = 1;
  for (const LoopAxis& axis : axes) {
    const std::int64_t stride = axis.strides[array];
    pattern += stride == 0 ? '0' : stride == 1 ? '1' : 'n';
    dense = stride == dense && dense > 0 ? dense * axis.extent : -1;
  }
  return dense < 0 ? pattern : "d";
}

void define_element(Program& program, const Pass& pass, const std::vector<LoopAxis>& axes,
                    bool flat, int value) {
  const PassWriter writer(pass, axes, flat);
  writer.define_operands(program);
  program.prepend(writer.element_functions(value));
}

void define_sweeps(Program& program, const Pass& pass, const std::vector<LoopAxis>& axes,
                   bool keeps, std::uint64_t unit_strides) {
  const PassWriter writer(pass, axes, false);
  writer.define_operands(program);
  program.define("KEEPS", keeps)
      .define("SWEEPS", pass.sweeps())
      .prepend("#include \"lazy/lanes.cl\"");
  writer.define_folds(program);
  program.prepend(writer.sweeps_function(keeps, unit_strides));
}

}  // namespace gpula

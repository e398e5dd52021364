#include "lazy/fusion.hpp"

#include <algorithm>
#include <numeric>

#include "array/access.hpp"
#include "base/text.hpp"
#include "lazy/kernel_text.hpp"
#include "lazy/one_offs.hpp"

namespace gpula {
namespace {

constexpr std::string_view kOperandNames = "abcdef";

// Host data, views and users' kernels can put any byte in a boolean. As in NumPy, all but 0 are
// true.
const char* load_suffix(DType dtype) { return dtype == DType::boolean ? " != 0" : ""; }

// `operand` as the kernel sees it.
Array along_axes(const Array& operand, const Axes& axes) {
  Shape shape(axes.size(), 1);
  Strides strides(axes.size(), 0);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis] < 0 || operand.extent(axes[axis]) == 1) continue;
    shape[axis] = operand.extent(axes[axis]);
    strides[axis] = operand.stride(axes[axis]);
  }
  return {operand.storage(), operand.dtype(), std::move(shape), std::move(strides),
          operand.offset()};
}

}  // namespace

std::vector<LoopAxis> merged_axes(const std::vector<LoopAxis>& axes) {
  std::vector<LoopAxis> merged;
  for (const LoopAxis& axis : axes) {
    if (axis.extent == 1) continue;
    const auto continues = [&](std::int64_t stride, std::int64_t before) {
      return stride == before * merged.back().extent;
    };
    if (!merged.empty() && std::equal(axis.strides.begin(), axis.strides.end(),
                                      merged.back().strides.begin(), continues)) {
      merged.back().extent *= axis.extent;
    } else {
      merged.push_back(axis);
    }
  }
  return merged;
}

Fusion::Fusion(const Array& value) : device_(value.device()), result_{} {
  const Graph::Walk walk(value.storage()->graph());
  if (const Expression* expression = expression_of(*value.storage()))
    unfuse_if_one_off(*expression);
  reserve_room();
  result_ = visit(value);
  visited_.clear();
}

Fusion::Fusion(const Expression& expression, const Device& device) : device_(device), result_{} {
  unfuse_if_one_off(expression);
  Axes same(expression.shape.size());
  std::iota(same.begin(), same.end(), 0);
  reserve_room();
  result_ = visit(expression, same);
  visited_.clear();
}

Fusion::Fusion(const Scalar& value, const Device& device)
    : device_(device), result_(visit(value)) {}

// Growing step by step would be a good part of a tiny operation's time.
void Fusion::reserve_room() {
  visited_.reserve(8);
  leaves_.reserve(4);
  body_.reserve(512);
}

Fusion::Value Fusion::visit(const Array& view) {
  for (const auto& [seen, value] : visited_) {
    if (seen.storage() == view.storage() && seen.dtype() == view.dtype() &&
        seen.offset() == view.offset() && seen.strides() == view.strides()) {
      return value;
    }
  }
  Storage& storage = *view.storage();
  Value value;
  if (const std::optional<Axes> axes = axes_in_expression(view)) {
    value = visit(*expression_of(storage), *axes);
    storage.mark_fused();
  } else {
    value = {"x" + std::to_string(leaves_.size()), view.dtype()};
    leaves_.push_back({is_counting(storage) ? nullptr : storage.computed(), view.dtype(),
                       view.offset(), view.strides()});
  }
  visited_.emplace_back(view, value);
  return value;
}

Fusion::Value Fusion::visit(const Scalar& scalar) {
  Value value{"k" + std::to_string(extras_.size()), scalar.dtype()};
  extras_.emplace_back(scalar);
  add_parameter(kernel_type(scalar.dtype()), value.name);
  return value;
}

Fusion::Value Fusion::visit(const Expression& expression, const Axes& axes) {
  std::vector<Value> operands;
  operands.reserve(expression.operands.size());
  for (const Operand& operand : expression.operands) {
    const auto* array = std::get_if<Array>(&operand);
    operands.push_back(array ? visit(along_axes(*array, axes)) : visit(std::get<Scalar>(operand)));
  }
  if (expression.table) {
    const std::string table = "table" + std::to_string(extras_.size());
    extras_.emplace_back(readable(*expression.table));
    add_parameter(std::string("global const ") + kernel_type(expression.result_dtype) + '*', table);
    const std::string& address = operands[0].name;
    return declared(expression.result_dtype, address + " < 0 ? " + operands[1].name + " : " +
                                                 table + '[' + address + ']' +
                                                 load_suffix(expression.result_dtype));
  }
  if (expression.operation->typing == Typing::internal) {
    if (expression.warning) flag_warning(expression, operands[0].name);
    return converted(operands[0], expression.result_dtype);
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    operands[i] = converted(operands[i], operand_dtype(expression, i));
  }
  return applied(expression, operands);
}

Fusion::Value Fusion::converted(const Value& value, DType dtype) {
  if (value.dtype == dtype) return value;
  return declared(dtype, conversion_text(value.name, value.dtype, dtype));
}

Fusion::Value Fusion::applied(const Expression& expression, const std::vector<Value>& operands) {
  Value result = declared(expression.result_dtype, "");
  body_ += "  {\n";
  for (std::size_t i = 0; i < operands.size(); ++i) {
    append(body_, "    const ", kernel_type(operands[i].dtype), " ", kOperandNames.substr(i, 1),
           " = ", operands[i].name, ";\n");
  }
  append(body_, "    ", result.name, " = ", operation_text(expression), ";\n");
  if (expression.warning) flag_warning(expression, warning_condition(expression, result.name));
  body_ += "  }\n";
  add_helpers(helpers_, expression);
  helpers_cost_ += expression.operation->formula(expression.operand_dtype).cost;
  return result;
}

void Fusion::flag_warning(const Expression& expression, const std::string& condition) {
  const std::string flags = "flags" + std::to_string(extras_.size());
  extras_.emplace_back(expression.flags->buffer());
  add_parameter("global int*", flags);
  const Value number = visit(Scalar(static_cast<int>(*expression.warning)).to(DType::int32));
  body_ += "    if (" + condition + ") " + flags + '[' + number.name + "] = 1;\n";
  warnings_.push_back(expression.warning);
}

void Fusion::launched() const {
  for (const std::shared_ptr<Warning>& warning : warnings_) *warning = Warning::none;
}

Fusion::Value Fusion::declared(DType dtype, const std::string& initial) {
  Value value{"v" + std::to_string(variables_++), dtype};
  append(body_, "  ", kernel_type(dtype), " ", value.name, initial.empty() ? "" : " = ", initial,
         ";\n");
  return value;
}

void Fusion::add_parameter(const std::string& type, const std::string& name) {
  append(extra_parameters_, ", ", type, " ", name);
  append(extra_names_, ", ", name);
}

LoopAxis Fusion::loop_axis(int axis, std::int64_t extent) const {
  LoopAxis loop{extent, {}};
  loop.strides.reserve(leaves_.size() + 1);
  for (const Leaf& leaf : leaves_) loop.strides.push_back(leaf.strides[axis]);
  return loop;
}

void Fusion::define_in(Program& program, const std::vector<LoopAxis>& axes, bool flat) const {
  std::string parameters;
  std::string names;
  std::string element = "INLINE RESULT element(const long* index OPERAND_PARAMETERS) {\n";
  parameters.reserve(256);
  names.reserve(64);
  element.reserve(256 + body_.size());
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    const std::string number = std::to_string(i);
    const std::string_view type = kernel_type(leaves_[i].dtype);
    const std::string_view before = flat ? "at" : "address(at";
    const std::string_view after = !flat                     ? ", index)"
                                   : axes[0].strides[i] == 0 ? ".offset"
                                                             : ".offset + *index";
    if (leaves_[i].buffer) {
      append(parameters, ", global const ", type, "* in", number, ", Layout at", number);
      append(names, ", in", number, ", at", number);
      append(element, "  const ", type, " x", number, " = in", number, "[", before, number, after,
             "]", load_suffix(leaves_[i].dtype), ";\n");
    } else {
      append(parameters, ", Layout at", number);
      append(names, ", at", number);
      append(element, "  const ", type, " x", number, " = ", before, number, after, ";\n");
    }
  }
  append(element, body_, "  return ", result_.name, ";\n}");
  program.define("RANK", static_cast<std::int64_t>(axes.size()))
      .define("RESULT", kernel_type(result_.dtype))
      .define("OPERAND_PARAMETERS", parameters.append(extra_parameters_))
      .define("OPERANDS", names.append(extra_names_))
      .prepend("#include \"lazy/fused.cl\"");
  for (const Helper& helper : helpers_) program.prepend(helper_text(helper));
  program.prepend(element);
}

void Fusion::add_arguments(Arguments& arguments, const std::vector<LoopAxis>& axes) const {
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    if (leaves_[i].buffer) arguments.add(leaves_[i].buffer);
    add_layout(arguments, leaves_[i].offset, axes, i);
  }
  for (const auto& extra : extras_) {
    if (const auto* scalar = std::get_if<Scalar>(&extra)) {
      arguments.add_bytes(scalar->data(), item_size(scalar->dtype()));
    } else if (const auto* table = std::get_if<std::shared_ptr<const Buffer>>(&extra)) {
      arguments.add(*table);
    } else {
      arguments.add(std::get<std::shared_ptr<Buffer>>(extra));
    }
  }
}

void add_layout(Arguments& arguments, std::int64_t offset, const std::vector<LoopAxis>& axes,
                std::size_t array) {
  std::array<std::int64_t, kMaxRank + 3> layout{offset};
  for (std::size_t i = 0; i < axes.size(); ++i) layout[i + 1] = axes[i].strides[array];
  arguments.add_bytes(layout.data(), (axes.size() + 1) * sizeof offset);
}

void add_extents(Arguments& arguments, const std::vector<LoopAxis>& axes) {
  std::array<std::int64_t, kMaxRank + 2> extents{};
  for (std::size_t i = 0; i < axes.size(); ++i) extents[i] = axes[i].extent;
  arguments.add_bytes(extents.data(), axes.size() * sizeof(std::int64_t));
}

}  // namespace gpula

#include "gpula/user_kernel.hpp"

#include <algorithm>
#include <cctype>

#include "array/access.hpp"
#include "base/text.hpp"

namespace gpula {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_';
}

// Words and single punctuation marks, without comments or attributes.
std::vector<std::string> source_tokens(const std::string& source) {
  std::vector<std::string> tokens;
  const auto after = [&](const char* mark, std::size_t from) {
    const std::size_t found = source.find(mark, from);
    return found == std::string::npos ? source.size() : found + std::string_view(mark).size();
  };
  int attribute_depth = -1;
  for (std::size_t at = 0, end = 0; at < source.size(); at = end) {
    end = at + 1;
    if (source.compare(at, 2, "//") == 0 || source.compare(at, 2, "/*") == 0) {
      end = after(source[at + 1] == '/' ? "\n" : "*/", at + 2);
      continue;
    }
    if (std::isspace(static_cast<unsigned char>(source[at]))) continue;
    while (is_word_letter(source[at]) && end < source.size() && is_word_letter(source[end])) ++end;
    std::string token = source.substr(at, end - at);
    if (token == "__attribute__") {
      attribute_depth = 0;
    } else if (attribute_depth < 0) {
      tokens.push_back(std::move(token));
    } else if (token == "(") {
      ++attribute_depth;
    } else if (token == ")" && --attribute_depth == 0) {
      attribute_depth = -1;
    }
  }
  return tokens;
}

UserKernel::Parameter parameter_from(const std::vector<std::string>& words) {
  const auto has = [&](const char* word) {
    return std::count(words.begin(), words.end(), word) > 0;
  };
  UserKernel::Parameter parameter{words.back(), std::nullopt, has("*"),
                                  has("constant") || has("__constant")};
  const auto star = std::find(words.begin(), words.end(), "*");
  parameter.is_const |= std::find(words.begin(), star, "const") != star;
  parameter.is_local = has("local") || has("__local");
  for (int i = static_cast<int>(DType::int8); i <= static_cast<int>(DType::complex128); ++i) {
    const std::string type = kernel_type(static_cast<DType>(i));
    const bool is_spelt_out = type[0] == 'u' && has("unsigned") &&
                              (has(&type[1]) || (type == "uint" && !parameter.dtype));
    if (has(type.c_str()) || is_spelt_out) parameter.dtype = static_cast<DType>(i);
  }
  return parameter;
}

}  // namespace

UserKernel::UserKernel(std::string source, std::string name, std::string options)
    : source_(std::move(source)), name_(std::move(name)), options_(std::move(options)) {
  const std::vector<std::string> tokens = source_tokens(source_);
  std::vector<std::string> names;
  std::size_t start = 0;
  for (std::size_t i = 0; i + 3 < tokens.size(); ++i) {
    if ((tokens[i] != "kernel" && tokens[i] != "__kernel") || tokens[i + 3] != "(") continue;
    names.push_back(tokens[i + 2]);
    if (name_.empty() || names.back() == name_) start = i + 4;
  }
  if (start == 0 || (name_.empty() && names.size() > 1)) {
    throw ValueError(names.empty()
                         ? "the source has no function declared as `kernel void name(...)`"
                         : text("name one of the source's kernels: ", join(names)));
  }
  name_ = tokens[start - 2];
  std::vector<std::string> words;
  for (std::size_t i = start; i < tokens.size() && tokens[i - 1] != ")"; ++i) {
    if (tokens[i] != "," && tokens[i] != ")") {
      words.push_back(tokens[i]);
      continue;
    }
    if (words.size() > 1) parameters_.push_back(parameter_from(words));
    words.clear();
  }
}

void UserKernel::build(const Device& device) const {
  Module(device, Program::verbatim(source_, options_), 1).kernel(name_);
}

void UserKernel::check_argument(const Parameter& parameter, const Operand& argument) const {
  const auto* array = std::get_if<Array>(&argument);
  const std::string which = text("kernel ", name_, ": parameter ", parameter.name);
  if (parameter.is_local) {
    throw TypeError(which + " is local memory. Declare a local array inside the kernel instead.");
  }
  if (parameter.is_pointer != (array != nullptr)) {
    throw TypeError(which + (array ? " takes a number, not an array" : " takes a device array"));
  }
  if (!array && !parameter.dtype) throw TypeError(which + " needs a built-in scalar type");
  if (!parameter.dtype) return;
  if (array && std::string_view(kernel_type(array->dtype())) != kernel_type(*parameter.dtype)) {
    throw TypeError(text(which, " points to ", kernel_type(*parameter.dtype), ", but the array is ",
                         host_name_of(array->dtype()), ". Convert the array."));
  }
  if (array || !is_integer(*parameter.dtype)) return;
  const auto& number = std::get<Scalar>(argument);
  if (number.to(*parameter.dtype).real() != number.real()) {
    throw OverflowError(text(which, " is of type ", kernel_type(*parameter.dtype),
                             ", which cannot hold ", number.real()));
  }
}

Grid UserKernel::grid_of(const Shape& global_size, const Shape& local_size) const {
  Grid grid{{1, 1, 1}, {0, 0, 0}, static_cast<int>(global_size.size())};
  if (!local_size.empty()) grid.group_size = {1, 1, 1};
  bool sound = grid.dimensions >= 1 && grid.dimensions <= 3 &&
               (local_size.empty() || local_size.size() == global_size.size());
  for (int axis = 0; sound && axis < grid.dimensions; ++axis) {
    const std::int64_t local = local_size.empty() ? 1 : local_size[axis];
    sound = global_size[axis] >= 0 && local >= 1 && global_size[axis] % local == 0;
    if (sound) grid.groups[axis] = global_size[axis] / local;
    if (!local_size.empty()) grid.group_size[axis] = local;
  }
  if (sound) return grid;
  throw ValueError(text("kernel ", name_, ": the global size ", describe(global_size),
                        " needs 1 to 3 extents, each a multiple of the local size's"));
}

void UserKernel::run(const std::vector<Operand>& arguments, const Shape& global_size,
                     const Shape& local_size, Order order) const {
  if (arguments.size() != parameters_.size()) {
    throw TypeError(text("kernel ", name_, " takes ", parameters_.size(), " arguments, not ",
                         arguments.size()));
  }
  const Grid grid = grid_of(global_size, local_size);
  const Array* first = nullptr;
  Arguments bound;
  std::vector<std::pair<Array, Array>> copies_to_return;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    const auto* given = std::get_if<Array>(&arguments[i]);
    const bool is_number = given && given->rank() == 0 && !parameter.is_pointer;
    const Operand argument = is_number ? Operand(item(*given)) : arguments[i];
    check_argument(parameter, argument);
    const auto* array = std::get_if<Array>(&argument);
    if (!array) {
      const DType dtype = parameter.dtype.value_or(DType::int32);
      bound.add_bytes(std::get<Scalar>(argument).to(dtype).data(), item_size(dtype));
      continue;
    }
    if (!first) first = given;
    require_same_device("kernel " + name_, *first, *array);
    const bool usable = array->offset() == 0 && array->is_contiguous(order);
    const Array dense = usable ? *array : copy(*array, order);
    parameter.is_const ? bound.add(readable(dense)) : bound.add(writable(dense));
    if (usable || parameter.is_const) continue;
    require_distinct_elements("kernel " + name_, *array);
    copies_to_return.emplace_back(*array, dense);
  }
  const Device& device = first ? first->device() : current_device();
  Module(device, Program::verbatim(source_, options_), 1).kernel(name_).launch_whole(grid, bound);
  for (const auto& [view, dense] : copies_to_return) assign(view, dense);
}

}  // namespace gpula

#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

namespace gpula {

/// The base of every error. Messages name the operation, the values and the remedy.
struct Error : std::runtime_error {
  explicit Error(std::string message) : std::runtime_error(whole(std::move(message))) {}

 private:
  // A NUL in quoted input would cut off the rest.
  static std::string whole(std::string message) {
    std::replace(message.begin(), message.end(), '\0', '?');
    return message;
  }
};

/// A bad shape, selector or other argument value.
struct ValueError : Error {
  using Error::Error;
};

/// An element type that the operation or the device does not take.
struct TypeError : Error {
  using Error::Error;
};

struct IndexError : Error {
  using Error::Error;
};

struct AxisError : ValueError {
  using ValueError::ValueError;
};

/// A matrix that cannot be factored: singular, indefinite, not square or not finite.
struct LinAlgError : ValueError {
  using ValueError::ValueError;
};

/// A number that the element type cannot hold.
struct OverflowError : Error {
  using Error::Error;
};

struct MemoryError : Error {
  using Error::Error;
};

/// No usable device, or a fault that a driver reported.
struct DeviceError : Error {
  using Error::Error;
};

/// The user interrupted a wait. Arrays stay usable.
struct Interrupted : Error {
  using Error::Error;
};

}  // namespace gpula

#pragma once

#include <stdexcept>

namespace dbn {

/// Any failure of the library. The command exits with status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A wrong call, description or input. The command exits with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The observer asked to stop. A checkpoint, if one was asked for, is already written.
class Interrupted : public Error {
 public:
  using Error::Error;
};

}  // namespace dbn

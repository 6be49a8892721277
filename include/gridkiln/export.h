#pragma once

/// Marks the public interface. Every other symbol in the libraries is hidden, LLVM's included.
#define GRIDKILN_API __attribute__((visibility("default")))

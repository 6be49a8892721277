// The build precompiles this file, once for each C++ standard.
#include "prelude.h"

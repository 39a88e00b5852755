#pragma once

#include <httplib.h>

// The system's resolver header, which httplib includes, takes a name that Eigen uses.
#undef _res

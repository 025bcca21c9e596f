// The last bit of glibc's exp, log, pow and their like differs between its releases, and between processors with and
// without fused multiply-add. These definitions take their place, so that results are the same bytes on every host.
// They are hidden, and so serve only the file that they are linked into, with the Boost and Eigen that are compiled
// there.
//
// SLEEF's "cinz" functions are accurate to one unit in the last place, and give the same bits everywhere. Functions
// that IEEE 754 makes exact, such as sqrt and fmod, need no replacement.
#include <sleef.h>

#define CLUSTERSIM_REPLACE(name)                  \
  extern "C" double name(double value) noexcept   \
  {                                               \
    return Sleef_cinz_##name##d1_u10purec(value); \
  }

CLUSTERSIM_REPLACE(asin)
CLUSTERSIM_REPLACE(cos)
CLUSTERSIM_REPLACE(exp)
CLUSTERSIM_REPLACE(exp2)
CLUSTERSIM_REPLACE(expm1)
CLUSTERSIM_REPLACE(log)
CLUSTERSIM_REPLACE(log10)
CLUSTERSIM_REPLACE(log1p)
CLUSTERSIM_REPLACE(log2)
CLUSTERSIM_REPLACE(sin)

extern "C" double pow(double base, double exponent) noexcept
{
  return Sleef_cinz_powd1_u10purec(base, exponent);
}

extern "C" double hypot(double x, double y) noexcept
{
  return Sleef_cinz_hypotd1_u05purec(x, y);
}

/// GCC calls this for the sine and the cosine of one angle.
extern "C" void sincos(double angle, double* sine, double* cosine) noexcept
{
  *sine = Sleef_cinz_sind1_u10purec(angle);
  *cosine = Sleef_cinz_cosd1_u10purec(angle);
}

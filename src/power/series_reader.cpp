#include <clustersim/error.hpp>
#include <clustersim/time_series.hpp>

namespace clustersim {

TimeSeries read_power_caps(const std::filesystem::path& /*file*/, const std::string& /*timezone*/)
{
  throw InputError("time series are not available in this version");
}

TimeSeries read_carbon_intensity(const std::filesystem::path& /*file*/, const std::string& /*timezone*/)
{
  throw InputError("time series are not available in this version");
}

} // namespace clustersim

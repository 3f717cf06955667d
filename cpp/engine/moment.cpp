#include "engine/moment.h"

#include "image/quantile.h"

namespace vseg {

Moment::Moment(ColourView image, ColourView lab, std::optional<Neighbour> before,
               std::optional<Neighbour> after)
    : image(image),
      lab(lab),
      working{Point::Zero(), size_of(image), lab.height, lab.width},
      before(before),
      after(after) {}

Movement Moment::movement(const std::vector<Point>& points) const {
  const std::optional<Neighbour>& nearest = after ? after : before;
  Movement median;
  if (!nearest || points.empty()) return median;
  std::vector<float> shifts[2], velocities[2];
  for (const Point& point : points) {
    const int i = working_pixel(point);
    for (const int axis : {0, 1}) {
      shifts[axis].push_back(nearest->flow.pixel(i)[axis]);
      velocities[axis].push_back(shifts[axis].back() - nearest->background.pixel(i)[axis]);
    }
  }
  const Point scale = (after ? 1 : -1) * working.step();
  for (const int axis : {0, 1}) {
    median.shift[axis] = scale[axis] * quantile(std::move(shifts[axis]), 0.5);
    median.velocity[axis] = scale[axis] * quantile(std::move(velocities[axis]), 0.5);
  }
  return median;
}

Point Moment::camera_shift(const Point& point) const {
  if (!before) return Point::Zero();
  const float* back = before->background.pixel(working_pixel(point));
  return -working.step() * Point(back[0], back[1]);
}

const Picture& Moment::whole_picture() const {
  std::call_once(made_whole_, [&] {
    whole_.emplace(image, Window::spanning({0, 0}, working.size, working.size, kWindowSamples));
  });
  return *whole_;
}

int Moment::working_pixel(const Point& point) const {
  const Point at = point / working.step();
  return int(clamp(at.y(), 0, lab.height - 1)) * lab.width + int(clamp(at.x(), 0, lab.width - 1));
}

}  // namespace vseg

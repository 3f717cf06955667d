#include "engine/outline/search.h"

#include "image/per_pixel.h"

namespace vseg {
namespace {

constexpr float kPrior = 0.4f;        // samples; few fall on a small object
constexpr float kLeastScore = 0.05f;  // less is chance

Rect samples_around(const Picture& whole, const Point& centre, double reach) {
  const Point margin = reach + whole.window.step();
  return whole.window.between(centre - margin, centre + margin);
}

// The mean in a box of `size` around each pixel, with 0 beyond the image.
Field zero_padded_mean(FloatView image, const Eigen::Array2i& size) {
  Image<double> sums(image.height + 1, image.width + 1);  // of all above and to the left
  for (int y = 0; y < image.height; ++y) {
    double row = 0;
    for (int x = 0; x < image.width; ++x)
      sums(y + 1, x + 1) = sums(y, x + 1) + (row += image(y, x));
  }
  auto means = Field::unset(image.height, image.width);
  for (int y = 0; y < image.height; ++y) {
    const int top = std::max(y - size.y() / 2, 0);
    const int bottom = std::min(y + (size.y() + 1) / 2, image.height);
    for (int x = 0; x < image.width; ++x) {
      const int left = std::max(x - size.x() / 2, 0);
      const int right = std::min(x + (size.x() + 1) / 2, image.width);
      means(y, x) =
          (sums(bottom, right) - sums(bottom, left) - sums(top, right) + sums(top, left)) /
          size.prod();
    }
  }
  return means;
}

}  // namespace

void Search::learn(const Picture& whole, FloatView mask, const Window& window,
                   const Extent& extent) {
  const Rect near = samples_around(whole, extent.centre, (options_.farthest + 1) * extent.radius());
  if (near.area() == 0) return;
  if (usual_score_) usual_score_ = (*usual_score_ + score_at(whole, extent)) / 2;
  const Field inside = whole.window.part(near).take_within(mask, window);
  histogram_.fade(keep_);
  histogram_.learn(whole.texture.cropped(near), inside, complement(inside));
  if (!usual_score_) usual_score_ = score_at(whole, extent);
}

std::optional<Point> Search::find(const Picture& whole, const Extent& extent,
                                  const std::vector<const Extent*>& others) const {
  const double radius = extent.radius();
  const double reach =
      radius * std::min(1.5f + options_.reach_growth * extent.frames_lost, options_.farthest);
  const Rect near = samples_around(whole, extent.last_seen, reach + radius / 2);
  if (near.area() == 0) return {};
  const Window window = whole.window.part(near);
  Field fits = scores(whole, near, radius);
  for (const Extent* other : others) {
    const Rect taken = window.between(other->low, other->high);
    for (int y = taken.top; y < taken.bottom(); ++y) {
      std::fill_n(fits.view().pixel(y, taken.left), taken.width, 0.f);
    }
  }
  std::optional<Point> found;
  float best = std::max({kLeastScore, options_.convincing * usual_score_.value_or(0),
                         options_.better * score_at(whole, extent)});
  for (int y = 0; y < near.height; ++y) {
    for (int x = 0; x < near.width; ++x) {
      if (fits(y, x) <= best) continue;
      const Point place = window.sample_at(x, y);
      if ((place - extent.last_seen).matrix().norm() < reach) best = fits(y, x), found = place;
    }
  }
  return found;
}

Field Search::scores(const Picture& whole, const Rect& samples, double radius) const {
  const Field odds = histogram_.log_odds(whole.texture.cropped(samples), kPrior, kStrongestLooks);
  const Point box = (radius / whole.window.step()).max(1.).min(size_of(whole.lab.view()));
  return zero_padded_mean(per_pixel([](float each) { return std::max(each, 0.f); }, odds),
                          box.cast<int>());
}

float Search::score_at(const Picture& whole, const Extent& extent) const {
  const Rect near = samples_around(whole, extent.centre, extent.radius() / 2);
  const Eigen::Array2i at = (extent.centre / whole.window.step()).floor().cast<int>();
  if (!near.contains(at.x(), at.y())) return 0;
  return scores(whole, near, extent.radius())(at.y() - near.top, at.x() - near.left);
}

}  // namespace vseg

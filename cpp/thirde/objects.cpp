#include "thirde/objects.h"

namespace vseg::thirde {
namespace {

// Pixels around the objects within which they are sought and the background is learned. The thesis
// too judges on a part of the frame; this is more than an object moves between frames.
constexpr int kSearchMargin = 32;

PixelList pixels_near_objects(LabelView labels) {
  PixelList marked, near;
  for (int i = 0; i < labels.size(); ++i) {
    if (labels[i]) marked.push_back(i);
  }
  if (marked.empty()) return near;
  const Rect box =
      box_around(marked, labels.width).grown(kSearchMargin, labels.height, labels.width);
  for (int y = box.top; y < box.bottom(); ++y) {
    for (int x = box.left; x < box.right(); ++x) near.push_back(y * labels.width + x);
  }
  return near;
}

// Log of prior times likelihood, up to a constant; the prior is the label's share of the area.
Eigen::VectorXf log_joint(const Points& examples, const Points& points, const Points& scales,
                          const std::vector<Factor>& factors) {
  Eigen::VectorXf sum = Eigen::VectorXf::Constant(points.rows(), std::log(float(examples.rows())));
  int first = 0;
  for (const auto& [count, options] : factors) {
    sum += fit_density(examples.middleCols(first, count), options)
               ->log_density(points.middleCols(first, count),
                             scales.size() ? Points(scales.middleCols(first, count)) : Points());
    first += count;
  }
  return sum;
}

}  // namespace

Evidence object_evidence(const Planes& before, LabelView labels, const Planes& after,
                         const Planes& scales, const std::vector<Factor>& factors) {
  const PixelList searched = pixels_near_objects(labels);
  std::map<int, PixelList> examples;
  for (const int pixel : searched) examples[labels[pixel]].push_back(pixel);

  const Points points = after.gather(searched), point_scales = scales.gather(searched);
  Eigen::VectorXf background;  // label 0 comes first, if the objects leave any background
  Evidence evidence;
  for (const auto& [id, pixels] : examples) {
    const Eigen::VectorXf score = log_joint(before.gather(pixels), points, point_scales, factors);
    if (id == 0) {
      background = score;
      continue;
    }
    Image<float>& log_odds = evidence[id] = Image<float>(labels.height, labels.width, -kCertain);
    for (int i = 0; i < score.size(); ++i) {
      log_odds[searched[i]] =
          background.size() ? std::clamp(score[i] - background[i], -kCertain, kCertain) : kCertain;
    }
  }
  return evidence;
}

}  // namespace vseg::thirde

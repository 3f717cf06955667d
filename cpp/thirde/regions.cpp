#include "thirde/regions.h"

#include <Eigen/LU>
#include <cmath>

#include <set>
#include <utility>

#include "thirde/blur.h"
#include "thirde/objects.h"

namespace vseg::thirde {
namespace {

constexpr int kColours = 3;
constexpr int kColourClusters = 12;
// The thesis's gate on colour and position: the 0.99 point of chi-squared with 5 degrees.
constexpr float kSameObjectGate = 15.09f;
// An innovated object needs this many pixels, and no more than this many objects live at once:
// each costs a field of evidence, and texture alone would make hundreds.
constexpr std::size_t kSmallestNewObject = 50;
constexpr std::size_t kMostObjects = 32;
constexpr int kVoidId = 255;
// Spatial densities below this are the kernel's cut-off tail.
constexpr float kLeastCover = 1e-4f;
constexpr float kUnseen = -1e9f;

Planes colours_of(const Planes& features) {
  return {features.data, kColours, features.height, features.width};
}

// The 4-connected sets of at least `min_area` pixels that share a class; -1 is no class.
std::vector<PixelList> connected_sets(Image<int> classes, std::size_t min_area) {
  std::vector<PixelList> sets;
  const int width = classes.width();
  for (int seed = 0; seed < classes.size(); ++seed) {
    const int wanted = std::exchange(classes[seed], -1);
    if (wanted < 0) continue;
    PixelList set{seed};
    const auto visit = [&](bool inside, int pixel) {
      if (!inside || classes[pixel] != wanted) return;
      classes[pixel] = -1;
      set.push_back(pixel);
    };
    for (std::size_t next = 0; next < set.size(); ++next) {
      const int pixel = set[next], x = pixel % width;
      visit(x > 0, pixel - 1);
      visit(x + 1 < width, pixel + 1);
      visit(pixel >= width, pixel - width);
      visit(pixel + width < classes.size(), pixel + width);
    }
    if (set.size() >= min_area) sets.push_back(std::move(set));
  }
  return sets;
}

// A region's Gaussians in a form that is quick to compare.
struct Summary {
  Eigen::Vector3f colour;
  Eigen::Matrix3f colour_covariance;
  Eigen::Vector2f place;
  Eigen::Matrix2f place_covariance;

  // Equation 6.19; colour is skipped where the place alone is already beyond `limit`.
  float squared_distance(const Summary& other, float limit) const {
    const Eigen::Vector2f offset = place - other.place;
    const float apart = offset.dot((place_covariance + other.place_covariance).inverse() * offset);
    if (apart >= limit) return apart;
    const Eigen::Vector3f change = colour - other.colour;
    return apart + change.dot((colour_covariance + other.colour_covariance).inverse() * change);
  }
};

// The spatial kernel density of warped pixels, times their number, wherever it is not negligible.
std::pair<PixelList, std::vector<float>> cover(const PixelList& pixels, const Warp& warp,
                                               float spread, int height, int width) {
  PixelList moved;
  for (const int pixel : pixels) {
    const Eigen::Vector2f to = warp * Eigen::Vector3f(pixel % width, pixel / width, 1);
    const float x = to.x() + 0.5f, y = to.y() + 0.5f;
    if (x >= 0 && y >= 0 && x < width && y < height) moved.push_back(int(y) * width + int(x));
  }
  if (moved.empty()) return {};
  const Rect box = box_around(moved, width).grown(blur_radius(spread), height, width);
  Image<float> counts(box.height, box.width);
  for (const int pixel : moved) counts(pixel / width - box.top, pixel % width - box.left) += 1;
  const Image<float> density = gaussian_blur(counts, spread);
  std::pair<PixelList, std::vector<float>> covered;
  covered.first.reserve(density.size());
  covered.second.reserve(density.size());
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      if (density(y, x) < kLeastCover) continue;
      covered.first.push_back((box.top + y) * width + box.left + x);
      covered.second.push_back(density(y, x));
    }
  }
  return covered;
}

// The object level of INTERACTING: a colour mixture times a spatial Gaussian, by the MAP rule.
std::map<int, PixelList> locate_objects(const Planes& before, LabelView labels,
                                        const Planes& after) {
  using Kind = DensityOptions::Kind;
  const Evidence evidence = object_evidence(
      before, labels, after, {},
      {{kColours, {Kind::kMixture, kColourClusters, 0}}, {2, {Kind::kGaussian, 0, 0}}});
  std::map<int, PixelList> located;
  for (int pixel = 0; pixel < labels.size(); ++pixel) {
    std::pair<float, int> best{0.f, 0};
    for (const auto& [id, log_odds] : evidence) best = std::max(best, {log_odds[pixel], -id});
    if (best.second) located[-best.second].push_back(pixel);
  }
  return located;
}

}  // namespace

Evidence RegionModel::advance(const Planes& before, LabelView labels, const Planes& after,
                              FlowView flow) {
  size_ = {labels.height, labels.width};
  update(colours_of(before), labels);
  innovate(colours_of(before), labels);
  statistics_.regions = int(regions_.size());
  return classify(colours_of(after), predict(before, labels, after, flow));
}

// Refits each region to the pixels that it won and its object kept; one with none terminates.
void RegionModel::update(const Planes& colours, LabelView labels) {
  std::vector<Region> alive;
  for (Region& region : regions_) {
    PixelList& pixels = region.pixels;
    const auto lost = [&](int pixel) { return labels[pixel] != region.object; };
    pixels.erase(std::remove_if(pixels.begin(), pixels.end(), lost), pixels.end());
    if (pixels.empty()) continue;
    const Gaussian seen = Gaussian::fit(colours.gather(pixels));
    const float kept = options_.memory;
    region.colour = Gaussian(kept * region.colour.mean() + (1 - kept) * seen.mean(),
                             kept * region.colour.covariance() + (1 - kept) * seen.covariance());
    alive.push_back(std::move(region));
  }
  statistics_.terminated = int(regions_.size() - alive.size());
  regions_ = std::move(alive);
}

// Clusters each label's unclaimed pixels by colour; each connected piece becomes a region.
void RegionModel::innovate(const Planes& colours, LabelView labels) {
  Image<int> unclaimed(labels);
  for (const Region& region : regions_) {
    for (const int pixel : region.pixels) unclaimed[pixel] = -1;
  }
  Image<int> classes(labels.height, labels.width, -1);
  int class_count = 0;
  for (const auto& [label, pixels] : pixels_by_label(unclaimed)) {
    if (label < 0) continue;
    const Points points = colours.gather(pixels);
    const Mixture mixture(points, kColourClusters);
    const std::vector<int> clusters = mixture.likeliest_components(points);
    for (std::size_t i = 0; i < pixels.size(); ++i) classes[pixels[i]] = class_count + clusters[i];
    class_count += mixture.size();
  }
  std::vector<PixelList> pieces = connected_sets(std::move(classes), options_.min_area);
  std::stable_sort(pieces.begin(), pieces.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  const std::size_t first_new = regions_.size();
  for (PixelList& pixels : pieces) {
    const int object = labels[pixels.front()];
    Gaussian colour = Gaussian::fit(colours.gather(pixels));
    regions_.push_back(
        {object, std::move(pixels), std::move(colour), make_predictor(options_.prediction)});
  }
  statistics_.innovated = first_new ? int(pieces.size()) : 0;
  if (first_new && options_.first_free_id) adopt(first_new, labels.width);
}

// Each new region, largest first, joins the object of the nearest region within the gate, or
// founds an object.
void RegionModel::adopt(std::size_t first_new, int width) {
  std::vector<Summary> summaries;
  std::set<int> objects;
  for (const Region& region : regions_) {
    const Gaussian place = Gaussian::fit(positions_of(region.pixels, width));
    summaries.push_back(
        {region.colour.mean(), region.colour.covariance(), place.mean(), place.covariance()});
    objects.insert(region.object);
  }
  for (std::size_t i = first_new; i < regions_.size(); ++i) {
    float nearest = kSameObjectGate;
    for (std::size_t j = 0; j < i; ++j) {
      const float distance = summaries[i].squared_distance(summaries[j], nearest);
      if (distance >= nearest) continue;
      nearest = distance;
      regions_[i].object = regions_[j].object;
    }
    const bool worthy = regions_[i].pixels.size() >= kSmallestNewObject;
    if (nearest == kSameObjectGate && worthy && objects.size() <= kMostObjects) {
      if (next_id_ == kVoidId) ++next_id_;
      regions_[i].object = next_id_++;
      objects.insert(regions_[i].object);
    }
  }
}

std::vector<Warp> RegionModel::predict(const Planes& before, LabelView labels, const Planes& after,
                                       FlowView flow) {
  std::vector<Warp> warps;
  if (!options_.by_object) {
    for (Region& region : regions_)
      warps.push_back(region.predictor->predict(region.pixels, {flow}));
    return warps;
  }
  std::map<int, PixelList> supports, located;
  for (const Region& region : regions_) {
    PixelList& support = supports[region.object];
    support.insert(support.end(), region.pixels.begin(), region.pixels.end());
  }
  if (options_.prediction == Prediction::kInteracting) {
    // The object level is compared with itself, so that its bias in shape cancels.
    located = locate_objects(before, labels, after);
    for (auto& [object, pixels] : locate_objects(before, labels, before)) {
      supports[object] = std::move(pixels);
    }
  }
  std::map<int, Warp> object_warps;
  auto old_predictors = std::exchange(object_predictors_, {});
  for (const auto& [object, support] : supports) {
    auto& predictor = object_predictors_[object] = std::move(old_predictors[object]);
    if (!predictor) predictor = make_predictor(options_.prediction);
    const auto found = located.find(object);
    object_warps[object] =
        predictor->predict(support, {flow, found == located.end() ? nullptr : &found->second});
  }
  for (const Region& region : regions_) warps.push_back(object_warps[region.object]);
  return warps;
}

// The MAP rule over regions, with priors by area. Each pixel goes to the likeliest region whose
// gate it passes; an object's evidence is that of its likeliest region, gated or not.
Evidence RegionModel::classify(const Planes& colours, const std::vector<Warp>& warps) {
  const Image<float> unseen(colours.height, colours.width, kUnseen);
  Evidence scores{{0, unseen}};
  Image<float> best = unseen, best_gated = unseen, errors(colours.height, colours.width, -1.f);
  std::vector<int> winners(colours.size(), -1);
  for (std::size_t r = 0; r < regions_.size(); ++r) {
    Region& region = regions_[r];
    auto [pixels, density] = cover(std::exchange(region.pixels, {}), warps[r], options_.spread,
                                   colours.height, colours.width);
    const Points points = colours.gather(pixels);
    const Eigen::ArrayXf squared = region.colour.squared_distances(points);
    const Eigen::ArrayXf score = Eigen::ArrayXf::Map(density.data(), density.size()).log() +
                                 region.colour.log_peak() - squared / 2;
    Image<float>& own = scores.try_emplace(region.object, unseen).first->second;
    for (int i = 0; i < score.size(); ++i) {
      const int pixel = pixels[i];
      own[pixel] = std::max(own[pixel], score[i]);
      if (score[i] > best[pixel]) {
        best[pixel] = score[i];
        errors[pixel] = (points.row(i).transpose() - region.colour.mean()).squaredNorm();
      }
      if (score[i] > best_gated[pixel] && squared[i] <= options_.gate * options_.gate) {
        best_gated[pixel] = score[i];
        winners[pixel] = int(r);
      }
    }
  }
  double error_sum = 0, reached = 0;
  for (int pixel = 0; pixel < colours.size(); ++pixel) {
    if (winners[pixel] >= 0) regions_[winners[pixel]].pixels.push_back(pixel);
    if (errors[pixel] < 0) continue;
    error_sum += errors[pixel];
    ++reached;
  }
  statistics_.reconstruction_error = float(std::sqrt(error_sum / std::max(reached, 1.0)));

  const Image<float> background = std::move(scores.extract(0).mapped());
  for (auto& [id, score] : scores) {
    for (int i = 0; i < score.size(); ++i) {
      score[i] = score[i] == kUnseen ? -kCertain
                                     : std::clamp(score[i] - background[i], -kCertain, kCertain);
    }
  }
  return scores;
}

}  // namespace vseg::thirde

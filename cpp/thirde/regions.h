// Objects as sets of regions of one colour each (Thirde 2007, chapters 5 and 6).
#pragma once

#include <optional>

#include "thirde/density.h"
#include "thirde/prediction.h"

namespace vseg::thirde {

struct RegionOptions {
  Prediction prediction;
  bool by_object;     // whether regions move with their object (chapter 6) or each on its own
  float memory;       // the old colour model's weight in an update; 0 reinitialises
  float gate;         // Mahalanobis distance beyond which a pixel does not join a region
  float spread;       // pixels: the bandwidth of a region's spatial kernel density
  int min_area;       // pixels that a new region needs
  int first_free_id;  // the id of the first innovated object; 0 forbids innovating objects
};

// The measures of 5.6.3 for the latest frame.
struct RegionStatistics {
  int regions = 0;
  int innovated = 0;
  int terminated = 0;
  float reconstruction_error = 0;  // RMS distance of the pixels from their regions' mean colours
};

class RegionModel {
 public:
  static constexpr int kFeatures = 5;  // planes: three of colour, then x and y

  RegionModel(const RegionModel&) = delete;
  explicit RegionModel(const RegionOptions& options)
      : options_(options), next_id_(options.first_free_id) {}

  // Updates the regions to `before` and its final `labels`, then finds them in `after`, to which
  // `flow` leads.
  Evidence advance(const Planes& before, LabelView labels, const Planes& after, FlowView flow);

  // Every frame must have the size of the first.
  bool accepts(int height, int width) const { return !size_ || *size_ == std::pair(height, width); }
  RegionStatistics statistics() const { return statistics_; }

 private:
  struct Region {
    int object;
    PixelList pixels;
    Gaussian colour;
    std::unique_ptr<Predictor> predictor;
  };

  void update(const Planes& colours, LabelView labels);
  void innovate(const Planes& colours, LabelView labels);
  void adopt(std::size_t first_new, int width);
  std::vector<Warp> predict(const Planes& before, LabelView labels, const Planes& after,
                            FlowView flow);
  Evidence classify(const Planes& colours, const std::vector<Warp>& warps);

  RegionOptions options_;
  int next_id_;
  std::optional<std::pair<int, int>> size_;
  std::vector<Region> regions_;
  std::map<int, std::unique_ptr<Predictor>> object_predictors_;
  RegionStatistics statistics_;
};

}  // namespace vseg::thirde

// Motion groups that follow a stream of tracks: AEM-b and AEM-b+ (Zhao 2019, 6.2.3 to 6.2.5).
#pragma once

#include <vector>

#include "trajectories/divisive.h"
#include "trajectories/reliability.h"
#include "trajectories/track_store.h"

namespace vseg {

struct MotionGroup {
  int id = 0;     // counts up from 0, and is never used again
  int size = 0;   // live tracks
  Affine motion;  // from the previous frame to the current one
};

// Each track holds a belief in each group, which Bayes' rule updates with every frame's motion.
class OnlineGrouper {
 public:
  struct Options {
    DivisiveOptions splitting;
    // Any but kNone gives AEM-b+, whose motions are relative to the background's.
    Reliability reliability = Reliability::kNone;
    int baseline = 1;           // frames that matches span, to lift slow motion above the noise
    float merge_ratio = 0.35f;  // 6.8 at which groups merge: well above a split's, against flicker
    float ratio_rate = 0.25f;   // weight of the newest step in the running mean of that ratio
    float switching = 1e-3f;    // chance a step; lets a track outlive a wrong past
  };

  explicit OnlineGrouper(Options options);

  // Call once for each frame of the store, after its tracks have been advanced and added.
  void update(const TrackStore& store);

  // The live groups, oldest first.
  const std::vector<MotionGroup>& groups() const { return groups_; }
  // For each live track an index into groups(), or kNoGroup until the track has made a step.
  const std::vector<int>& labels() const { return labels_; }
  // The probability of the track's label; 0 without one.
  float confidence(int track) const {
    return labels_[track] == kNoGroup ? 0 : beliefs_[labels_[track]][track];
  }

 private:
  void follow(const TrackStore& store);
  void add_group(const Members& members);
  void remove_group(int group);
  AffineGroups split_groups();
  void update_beliefs(const AffineGroups& step, int first_track);
  void merge_alike(const AffineGroups& step);
  AffineGroups fit_groups(int iterations) const;

  Options options_;
  std::vector<MotionGroup> groups_;
  std::vector<std::vector<float>> beliefs_;  // [group][track]
  std::vector<std::vector<float>> ratios_;   // [group][earlier group], averaged over time
  std::vector<int> labels_;
  TrackMatches matches_;
  int next_id_ = 0;
};

}  // namespace vseg

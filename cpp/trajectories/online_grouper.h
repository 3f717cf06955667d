// Motion groups that follow a stream of tracks: AEM-b and AEM-b+ (Zhao 2019, 6.2.3 to 6.2.5).
#pragma once

#include <vector>

#include "trajectories/divisive.h"
#include "trajectories/reliability.h"
#include "trajectories/track_store.h"

namespace vseg {

struct MotionGroup {
  int id = 0;       // counts up from 0, and is never used again
  int size = 0;     // live tracks
  int age = 0;      // frames since it split off
  Affine motion;    // from the previous frame to the current one
  float error = 0;  // mean squared residual of its tracks in this step, in px^2
};

// Each track holds a belief in each group, which Bayes' rule updates with every frame's motion.
class OnlineGrouper {
 public:
  struct Options {
    int max_groups = 8;
    float noise_floor = 0.1f;  // px^2 of residual in one step that is put down to the tracker
    // Search harder for splits, and compare groups match by match, with a floor that grows with
    // their speed. It costs several times as much, and is tuned on sparse, accurate tracks.
    bool thorough = false;
    int min_groups = 1;  // up to this number, groups split however alike they are
    // Any but kNone gives AEM-b+, whose motions are relative to the background's.
    Reliability reliability = Reliability::kNone;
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
  void follow(const std::vector<int>& origins);
  void add_group(const std::vector<int>& members);
  void remove_group(int group);
  void update_beliefs(const Matches& matches, const std::vector<int>& tracks,
                      const AffineGroups& step);
  void merge_alike(const Matches& matches, const AffineGroups& step);
  void adapt_to(const Matches& matches);
  AffineGroups fit_groups(const Matches& matches, const std::vector<int>& tracks,
                          int iterations) const;

  DivisiveOptions divisive_;
  Reliability reliability_;
  float noise_floor_;
  std::vector<MotionGroup> groups_;
  std::vector<std::vector<float>> beliefs_;   // [group][track]
  std::vector<std::vector<float>> likeness_;  // [group][earlier group], averaged over time
  std::vector<int> labels_;
  Matches matches_;  // of the current step, and the track of each
  std::vector<int> tracks_;
  int next_id_ = 0;
};

}  // namespace vseg

// Joining pieces of bodies into whole ones.
#pragma once

#include <optional>
#include <vector>

#include "trajectories/clustering/pieces.h"
#include "trajectories/clustering/rigid_body.h"

namespace vseg {

// The log-odds that two pieces are one body are a weighted sum of their cues.
class Merger {
 public:
  // `views` must outlive it.
  Merger(const Views& views, const KeyFrames& keys, Pieces pieces, const RigidOptions& options);

  // The indices of the pieces that are left.
  const std::vector<int>& pieces() const { return alive_; }
  const Members& members(int piece) const { return pieces_[piece].members; }

  // In both, `first` is below `second`, which is the one to go.
  MergeCues cues(int first, int second);
  void merge(int first, int second);

  float log_odds(const MergeCues& cues) const;

  // Merges the likeliest pair again and again: down to `count` bodies or, if that is 0, for as long
  // as the odds are in favour.
  std::vector<Members> merge_down_to(int count);

 private:
  struct Piece {
    Members members;
    std::vector<TrackMatches> matches;  // in each step
    std::vector<TrackFit> fits;         // of every track, to this piece's motion
    float log_drift;                    // of its own members
    float flatness;    // 1 if a plane explains them as well as depth does, and falling to 0
    float log_extent;  // of the variance of their positions
    float margin;      // between them and the scene's edge, as a share of its side
    float log_spacing, log_shear;  // the squared gap between neighbours, and slip over gap
  };
  // What takes time to find out about two pieces.
  struct Joint {
    RigidBody body;
    float strain, flow_jump, gap;
  };
  struct Pair {
    std::optional<MergeCues> quick;
    std::optional<Joint> joint;
  };

  bool merge_best(float least_odds);
  Members fitted(const Members& members) const;
  RigidBody fit(const Members& members) const;
  Piece describe(Members members, const RigidBody& body) const;
  MergeCues known_cues(int first, int second);
  MergeCues quick_cues(const Piece& a, const Piece& b) const;
  const Joint& joint(int first, int second);
  Pair& pair(int first, int second) { return pairs_[first * pieces_.size() + second]; }

  const Views& views_;
  const KeyFrames keys_;
  const RigidOptions options_;
  const Steps all_;
  std::vector<int> middle_steps_;  // of each track; -1 if it makes none
  std::vector<float> margins_;     // of each track in that step
  Graph links_;
  std::vector<Piece> pieces_;
  std::vector<int> alive_;
  std::vector<Pair> pairs_;
  float independence_;
};

}  // namespace vseg

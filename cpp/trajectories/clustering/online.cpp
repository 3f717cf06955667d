#include "trajectories/clustering/online.h"

#include "trajectories/clustering/merging.h"
#include "trajectories/random.h"

namespace vseg {

OnlineGrouper::Options aem_options(int count, Reliability reliability) {
  OnlineGrouper::Options options;
  options.reliability = reliability;
  options.baseline = 4;
  options.splitting.min_groups = std::max(count, 1);
  options.splitting.max_groups = std::max(count, 12);
  options.splitting.noise_floor = 0.02f;
  options.splitting.neighbours = 15;
  options.splitting.lookahead = 3;
  return options;
}

std::vector<int> join_groups(const TrackStore& store, const OnlineGrouper& grouper, int count,
                             const RigidOptions& options) {
  const int group_count = int(grouper.groups().size());
  if (group_count < 2) return std::vector<int>(group_count);
  // Tracks are thinned evenly, but every group keeps enough for a fit.
  const int stride = store.size() / options.sample_size + 1;
  Members sample;
  Pieces pieces{std::vector<Members>(group_count), Graph(group_count)};
  for (Members& members : members_by_label(grouper.labels(), 1)) {
    const int size = int(members.size());
    Members& piece = pieces.members[grouper.labels()[members[0]]];
    Random(options.seed).shuffle(members);
    for (int i = 0; i < std::min(size, std::max(size / stride, kLeastPiece)); ++i) {
      piece.push_back(int(sample.size()));
      sample.push_back(members[i]);
    }
  }
  Views views;
  for (int ago = store.history() - 1; ago >= 0; --ago) {
    // Older frames would show too few of the tracks.
    if (ago > 1 && 4 * store.count_known(ago) < store.size()) continue;
    views.push_back(select_tracks({store.positions(ago)}, sample)[0]);
  }
  normalise(views, int(sample.size()));
  const KeyFrames keys(int(views.size()), typical_length(views), options.merging.steps);
  Merger merger(views, keys, std::move(pieces), options);
  std::vector<int> bodies(group_count);
  int body = 0;
  for (const Members& members : merger.merge_down_to(count)) {
    for (const int member : members) bodies[grouper.labels()[sample[member]]] = body;
    ++body;
  }
  return bodies;
}

}  // namespace vseg

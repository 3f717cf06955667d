#include "trajectories/matches.h"

#include "trajectories/statistics.h"

namespace vseg {

TrackMatches::TrackMatches(const Points& before, const Points& after, const Members& listed) {
  resize(int(listed.size()));
  tracks = listed;
  for (int i = 0; i < size(); ++i) {
    set(i, before.x[listed[i]], before.y[listed[i]], after.x[listed[i]], after.y[listed[i]]);
  }
  drop_unseen();
}

void TrackMatches::drop_unseen() {
  int kept = int(std::find_if_not(dx.begin(), dx.end(), is_seen) - dx.begin());
  for (int i = kept; i < size(); ++i) {
    // Every match is written and an unwanted one is overwritten, which spares a branch.
    x[kept] = x[i], y[kept] = y[i], dx[kept] = dx[i], dy[kept] = dy[i], tracks[kept] = tracks[i];
    kept += is_seen(dx[i]);
  }
  resize(kept);
}

float motion_weight(const Matches& matches) {
  constexpr double kLeastVariance = 1e-10;
  return float((variance(matches.x) + variance(matches.y)) /
               (variance(matches.dx) + variance(matches.dy) + kLeastVariance));
}

}  // namespace vseg

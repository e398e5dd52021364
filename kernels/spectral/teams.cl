// A group's items form teams of equal size, each with a task of its own.

#ifndef SPECTRAL_TEAMS
#define SPECTRAL_TEAMS

#include "factor/stacks.cl"

typedef struct {
  int size;
  // The team's place in its group, and this item's in the team.
  int place, lane;
  // Counts the teams of all groups.
  long task;
} Team;

// Items that are left over form one more, short team, which must be given no work.
INLINE Team team_of(uint group, int size) {
  const int item = get_local_id(0);
  const Team team = {size, item / size, item % size, (long)group * (GROUP / size) + item / size};
  return team;
}

// Shares a range among the items of a team.
#define FOR_LANES(i, start, end, team) \
  for (int i = (start) + (team).lane; i < (end); i += (team).size)

// Shares a matrix among the items of a team, with neighbours down a column.
typedef struct {
  int first_row, row_step, first_column, column_step;
} Share;

INLINE Share share_of(Team team, int rows) {
  const int down = clamp(rows, 1, team.size);
  const int across = team.size / down;
  const Share share = {team.lane % down, down,
                       team.lane < down * across ? team.lane / down : INT_MAX, across};
  return share;
}

#define FOR_ROWS(i, rows, share) for (int i = (share).first_row; i < (rows); i += (share).row_step)
#define FOR_COLUMNS(j, columns, share) \
  for (int j = (share).first_column; j < (columns); j += (share).column_step)

#endif

// How a launch of fold.cl shares out `lines` lines. Each is cut into `parts`, and a work-group has
// 2^lane_bits lanes for one part of each of several lines.
typedef struct {  // NOLINT(modernize-use-using)
  int64 lines;
  int64 length;
  int64 part_length;
  int parts;
  int groups_per_part;
  int lane_bits;
  // Whether neighbouring items are lanes of one line, as against one lane of several lines.
  int lanes_are_adjacent;
  // A second launch merges the states that the first left for the parts.
  int merges;
  int padding;
} Sharing;

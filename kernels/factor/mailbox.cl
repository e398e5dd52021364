// Messages between the groups that share a matrix.
//
// A kernel works in steps, and a step reads only messages that the step before it posted. So the
// host may launch one step at a time, which any device can do, or all of them at once, where groups
// are known to run side by side. The arithmetic, and so the result, is the same.
//
// Each word holds 32 bits of a message beside its step's tag. One store moves both, so no fence is
// needed. Every wait is bounded: on giving up, a group tells the others and the host through word
// 0, and goes on with zeros. The host then starts again, a step at a time.

#include "factor/stacks.cl"
#include "factor/steps.shared.cl"

#define COOPERATING volatile global ulong *mail, Steps steps

typedef struct {
  volatile global ulong* gave_up;
  volatile global ulong* words;
  Steps steps;
  long matrix;
  int part;
} Mailbox;

INLINE Mailbox mailbox_of(uint group, COOPERATING) {
  const long matrix = steps.first_matrix + group / steps.parts;
  const long first_word = steps.parts > 1 ? 1 + matrix * 2 * steps.parts * steps.words : 0;
  const Mailbox box = {mail, mail + first_word, steps, matrix, group % steps.parts};
  return box;
}

// No group can be two steps ahead of another, so two sets of words are enough.
INLINE volatile global ulong* word_of(Mailbox box, int step, int part, int word) {
  return box.words + (step % 2 * box.steps.parts + part) * box.steps.words + word;
}

INLINE void post_words(Mailbox box, int step, int word, const uint* message, const int count) {
  volatile global ulong* to = word_of(box, step, box.part, word);
  UNROLL for (int i = 0; i < 4; ++i) {
    if (i < count) to[i] = upsample((uint)(box.steps.tag + step), message[i]);
  }
}

INLINE void await_words(Mailbox box, int step, int part, int word, uint* message, const int count) {
  volatile global ulong* from = word_of(box, step, part, word);
  for (int looks = 1;; ++looks) {
    bool is_whole = true;
    UNROLL for (int i = 0; i < 4; ++i) {
      if (i >= count) continue;
      const ulong tagged = from[i];
      message[i] = (uint)tagged;
      is_whole &= tagged >> 32 == (uint)(box.steps.tag + step);
    }
    if (is_whole) return;
    if (looks >= box.steps.patience || (looks % 32 == 0 && *box.gave_up)) break;
  }
  *box.gave_up = 1;
  UNROLL for (int i = 0; i < 4; ++i) message[i] = 0;
}

#define VALUE_WORDS ((int)sizeof(T) / 4)

typedef union {
  T value;
  uint words[4];
} ValueMessage;

INLINE void post_value(Mailbox box, int step, int place, T value) {
  ValueMessage message;
  message.value = value;
  post_words(box, step, place * VALUE_WORDS, message.words, VALUE_WORDS);
}

INLINE T await_value(Mailbox box, int step, int part, int place) {
  ValueMessage message;
  await_words(box, step, part, place * VALUE_WORDS, message.words, VALUE_WORDS);
  return message.value;
}

// OpenCL C 1.2 has no fence for a whole device. Elsewhere the host asks for a launch instead.
#if CAPABILITY >= 70 && GROUP > 1
#define fence_device() asm volatile("fence.acq_rel.gpu;" ::: "memory")
#elif CAPABILITY > 0 && GROUP > 1
#define fence_device() asm volatile("membar.gl;" ::: "memory")
#else
#define fence_device() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

// Waits until all of a matrix's groups have ended `step`, and their writes can be read.
INLINE void wait_for_parts(Mailbox box, int step) {
  uint message[4] = {0};
  wait_for_group();
  if (box.steps.parts > 1 && get_local_id(0) == 0) {
    fence_device();
    post_words(box, step, 0, message, 1);
  }
  FOR_EACH(part, 0, box.steps.parts > 1 ? box.steps.parts : 0) {
    await_words(box, step, part, 0, message, 1);
    fence_device();
  }
  wait_for_group();
}

// What one launch of a cooperating kernel is to do: see factor/mailbox.cl.
typedef struct {
  int64 first_matrix;
  // The groups that share one matrix, and the words of mail that each has.
  int parts, words;
  // The steps to take, from `first` up to `end`.
  int first, end;
  // Step 0's tag. Tags never repeat, so old mail is never taken for new.
  int tag;
  // How often to look for a message before giving up.
  int patience;
} Steps;

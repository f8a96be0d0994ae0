/* The frames of a recording or a perf.data file that lie in a range of time. */
#ifndef NUMATOP_SESSION_FRAME_FILE_H
#define NUMATOP_SESSION_FRAME_FILE_H
#include "perfdata/perf_data.h"
#include "recording/recording.h"

struct frame_file {
	const char *name;
	int fd;
	bool is_directory; /* then @fd is of the file `data` in it */
	int directory_fd;
	struct time_range range;
	struct strings *warnings;
	struct recording *recording; /* or */
	struct perf_data *perf_data;
	struct perf_data_options perf_options;
	uint64_t origin_ns; /* the start of the file's first frame */
	uint64_t read_ns;   /* the end of the last frame that was read, in the range or not */
	bool has_read_all;
	struct frame *first; /* until it is read */
};

/* Fails if the range holds no frame. Either way, @file is to be closed. It must not move. */
int frame_file_open(struct frame_file *file, const struct file_options *options,
		    struct strings *warnings, struct error *err);
void frame_file_close(struct frame_file *file);

/* Sets *@frame to the next one, which the caller frees, or to NULL at the end. */
int frame_file_read(struct frame_file *file, struct frame **frame, struct error *err);
/* A second reader of the range of a @file that can seek. It is to be closed before @file. */
void frame_file_clone(struct frame_file *clone, const struct frame_file *file,
		      struct strings *warnings);
/* Gives it a recording that can seek, if need be by copying its frames to memory. */
int frame_file_make_seekable(struct frame_file *file, struct error *err);
/* Goes to the frame that holds @moment. */
void frame_file_seek(struct frame_file *file, struct moment moment);
/* Reads the last frame that ends before @end_ns, as frame_file_read() does. */
int frame_file_read_back(struct frame_file *file, uint64_t end_ns, struct frame **frame,
			 struct error *err);
#endif

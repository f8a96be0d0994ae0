#include "fuzzer.h"

#include "base/bytes.h"
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <unistd.h>

/* libFuzzer gives its callbacks no context. */
static char directory[PATH_MAX];
static struct sysroot root;
static const char *seed_directory;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void fuzz_fail(const char *file, int line, const char *condition)
{
	void __sanitizer_report_error_summary(const char *summary);
	char text[512];

	/* Not to stderr, which is closed while the product's commands run. */
	snprintf(text, sizeof(text), "SUMMARY: %s:%d: not true: %s", file, line, condition);
	__sanitizer_report_error_summary(text);
	abort();
}

void fuzz_seed(uint8_t choice, const void *data, size_t size)
{
	static int count;
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/seed-%03d", seed_directory, count++);
	file = fopen(path, "w");
	REQUIRE(file);
	fputc(choice, file);
	fwrite(data, 1, size, file);
	REQUIRE(!fclose(file));
}

struct fuzz_input fuzz_read_file(const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat status;
	uint8_t *bytes;

	REQUIRE(fd >= 0 && !fstat(fd, &status));
	bytes = malloc((size_t)status.st_size);
	REQUIRE(bytes && read(fd, bytes, (size_t)status.st_size) == status.st_size);
	close(fd);
	return (struct fuzz_input){ bytes, (size_t)status.st_size };
}

struct fuzz_input fuzz_take(struct fuzz_input *input, size_t size)
{
	struct fuzz_input taken = { input->at, MIN(size, input->size) };

	input->at += taken.size;
	input->size -= taken.size;
	return taken;
}

uint64_t fuzz_number(struct fuzz_input *input, size_t size)
{
	struct fuzz_input taken = fuzz_take(input, size);

	return little_endian_get(taken.at, taken.size);
}

void *fuzz_copy(struct fuzz_input input)
{
	void *copy = malloc(input.size);

	REQUIRE(copy);
	return memcpy(copy, input.at, input.size);
}

struct fuzz_input fuzz_text(const char *text)
{
	return (struct fuzz_input){ (const uint8_t *)text, strlen(text) };
}

void fuzz_type(struct fuzz_input keys)
{
	int fds[2];

	REQUIRE(keys.size <= PIPE_BUF && !pipe(fds) && write(fds[1], keys.at, keys.size) >= 0);
	REQUIRE(dup2(fds[0], STDIN_FILENO) == STDIN_FILENO && !close(fds[0]) && !close(fds[1]));
}

const char *fuzz_directory(void)
{
	return directory;
}

const struct sysroot *fuzz_root(void)
{
	return &root;
}

static void make_parents(const char *path)
{
	char parent[PATH_MAX];

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		snprintf(parent, sizeof(parent), "%.*s", (int)(slash - path), path);
		mkdirat(root.fd, parent, 0700);
	}
}

void fuzz_put(const char *path, struct fuzz_input content)
{
	int fd = openat(root.fd, path, O_WRONLY | O_CREAT, 0600);

	if (fd < 0) {
		make_parents(path);
		fd = openat(root.fd, path, O_WRONLY | O_CREAT, 0600);
	}
	/* O_TRUNC would have ext4 write the file to the disk when it is closed. */
	REQUIRE(fd >= 0 && write(fd, content.at, content.size) == (ssize_t)content.size);
	REQUIRE(!ftruncate(fd, (off_t)content.size) && !close(fd));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

static void remove_directory(void)
{
	nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* With FUZZ_SEEDS set, writes the seeds to that directory instead of fuzzing. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	struct error err;

	(void)argc, (void)argv;
	snprintf(directory, sizeof(directory), "%s/numatop-fuzz-XXXXXX",
		 getenv("TMPDIR") ?: "/tmp");
	REQUIRE(mkdtemp(directory) && !sysroot_open(&root, directory, &err));
	atexit(remove_directory);
	seed_directory = getenv("FUZZ_SEEDS");
	if (seed_directory) {
		fuzz_make_seeds();
		exit(EXIT_SUCCESS);
	}
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_one((struct fuzz_input){ data, size });
	return 0;
}

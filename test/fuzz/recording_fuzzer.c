/*
 * Recordings, through every command. After the choice of command comes either a whole file, or a
 * list of encoded frames, which gets its heads, checksums and compression here.
 */
#include "commands.h"

#include "recording/codec.h"
#include "recording/format.h"
#include "session/player.h"
#include "wire_mutator.h"
#include <glob.h>
#include <zstd.h>

enum {
	MARKER = 0x4d41524b,
	SEED_FRAMES = 2,
	SEED_ENTRIES = 12
};

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

static bool is_whole_file(struct fuzz_input input)
{
	return input.size >= FILE_MAGIC_SIZE && recording_has_magic((const char *)input.at);
}

static void add_words(struct bytes *file, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint8_t bytes[WORD_SIZE];

		little_endian_put(bytes, sizeof(bytes), words[i]);
		bytes_add(file, bytes, sizeof(bytes));
	}
}

/* What was decoded must come through the codec again without a change. */
static void check_round_trip(const struct frame *frame)
{
	struct bytes first = { 0 }, second = { 0 };
	struct frame *again;

	REQUIRE(!frame_encode(&first, frame, &(struct limit){ 0 }) &&
		!frame_decode(&again, first.items, first.count, &(struct limit){ 0 }));
	REQUIRE(!frame_encode(&second, again, &(struct limit){ 0 }) && first.count == second.count);
	REQUIRE(!first.count || !memcmp(first.items, second.items, first.count));
	frame_free(again);
	array_free(&first);
	array_free(&second);
}

static void add_interval(struct bytes *file, struct fuzz_input plain, bool checks_round_trip)
{
	static ZSTD_CCtx *compressor;
	uint64_t head[HEAD_WORDS] = { MARKER };
	size_t room = ZSTD_compressBound(plain.size);
	uint8_t *packed = malloc(room), *exact = fuzz_copy(plain);
	struct frame *frame;

	if (!frame_decode(&frame, exact, plain.size, &(struct limit){ 0 })) {
		head[HEAD_END_NS] = frame->end_ns;
		head[HEAD_END_UNIX_NS] = frame->end_unix_ns;
		if (checks_round_trip)
			check_round_trip(frame);
		frame_free(frame);
	}
	compressor = compressor ?: ZSTD_createCCtx();
	head[HEAD_SIZE] = ZSTD_compressCCtx(compressor, packed, room, plain.at, plain.size, -1);
	head[HEAD_CHECK] = MARKER ^ head[HEAD_SIZE] ^ head[HEAD_END_NS] ^ head[HEAD_END_UNIX_NS];
	add_words(file, head, HEAD_WORDS);
	bytes_add(file, packed, head[HEAD_SIZE]);
	free(packed);
	free(exact);
}

static struct bytes file_of(struct fuzz_input list, bool checks_round_trip)
{
	struct bytes file = { 0 };
	struct fuzz_input plain;

	bytes_add(&file, RECORDING_MAGIC, FILE_MAGIC_SIZE);
	add_words(&file, (uint64_t[]){ RECORDING_VERSION, MARKER, 0 }, HEADER_WORDS - 1);
	for (uint64_t count = fuzz_number(&list, 1); count-- && wire_take_part(&list, &plain);)
		add_interval(&file, plain, checks_round_trip);
	add_words(&file, (uint64_t[HEAD_WORDS]){ MARKER, [HEAD_CHECK] = MARKER }, HEAD_WORDS);
	return file;
}

void fuzz_one(struct fuzz_input input)
{
	int choice = (int)fuzz_number(&input, 1);
	struct bytes file = { 0 };

	if (!is_whole_file(input)) {
		file = file_of(input, choice % 8 == 0);
		input = (struct fuzz_input){ file.items, file.count };
	}
	fuzz_command(choice, input);
	array_free(&file);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	struct fuzz_input list = { data + 1, size - 1 };
	struct bytes changed = { 0 };

	if (size < 2 || is_whole_file(list) || rand_r(&seed) % 16 == 0)
		return LLVMFuzzerMutate(data, size, max_size);
	if (rand_r(&seed) % 4 == 0)
		data[0] = (uint8_t)rand_r(&seed);
	wire_mutate(&changed, list, &seed);
	if (changed.count && changed.count < max_size) {
		memcpy(data + 1, changed.items, changed.count);
		size = changed.count + 1;
	}
	array_free(&changed);
	return size;
}

/* Keeps a few entries from all over a table that nothing refers to. */
#define THIN(table)                                                                                \
	do {                                                                                       \
		size_t step = (table).count / SEED_ENTRIES + 1;                                    \
                                                                                                   \
		(table).count /= step;                                                             \
		for (size_t i = 0; i < (table).count; i++)                                         \
			(table).items[i] = (table).items[i * step];                                \
	} while (0)

static void add_seed_frame(struct bytes *list, struct frame *frame)
{
	struct bytes plain = { 0 };

	if (frame->profile) {
		THIN(frame->profile->entries);
		THIN(frame->profile->latencies);
		THIN(frame->profile->pages);
		THIN(frame->profile->line_accesses);
	}
	REQUIRE(!frame_encode(&plain, frame, &(struct limit){ 0 }));
	wire_put_part(list, plain.items, plain.count);
	array_free(&plain);
}

/* From the third second on, when the workloads are busy. */
static struct bytes seed_list_of(const char *path)
{
	struct file_options options = { path, .range.from = { MOMENT_ELAPSED, 2000000000 },
					.needs = SAMPLE_NEEDS };
	struct bytes list = { 0 };
	struct strings warnings = { 0 };
	struct player *player;
	struct frame *frame;
	struct error err;

	REQUIRE(!player_open(&player, &options, &warnings, &err));
	bytes_add(&list, "", 1);
	for (; *list.items < SEED_FRAMES && !player_next(player, &frame, &err); ++*list.items) {
		add_seed_frame(&list, frame);
		frame_free(frame);
	}
	player_close(player);
	strings_free(&warnings);
	return list;
}

/* Two parts that were joined, with intervals so small that most changes hit a head. */
static void seed_whole_files(void)
{
	struct bytes list = { 0 }, joined = { 0 }, file;

	bytes_add(&list, "\3", 1);
	for (uint64_t second = 1; second <= 3; second++)
		add_seed_frame(&list, &(struct frame){ .end_ns = second * 1000000000,
						       .interval_ns = 1000000000 });
	file = file_of((struct fuzz_input){ list.items, list.count }, true);
	bytes_add(&joined, file.items, file.count);
	bytes_add(&joined, file.items, file.count);
	for (int choice = 0; choice < fuzz_command_count() / 3; choice++) {
		fuzz_seed((uint8_t)choice, file.items, file.count);
		fuzz_seed((uint8_t)choice, joined.items, joined.count);
	}
	array_free(&joined);
	array_free(&file);
	array_free(&list);
}

void fuzz_make_seeds(void)
{
	glob_t paths;

	REQUIRE(!glob("test/regress/recordings/*.rec", 0, NULL, &paths));
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		struct bytes list = seed_list_of(paths.gl_pathv[i]);

		for (int choice = (int)i % 3; choice < fuzz_command_count(); choice += 3)
			fuzz_seed((uint8_t)choice, list.items, list.count);
		array_free(&list);
	}
	globfree(&paths);
	seed_whole_files();
}

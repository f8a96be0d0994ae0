/*
 * Where the user is among the windows, and what the keys do. It knows no terminal, so that keys
 * from a pipe steer the classic dump just as they steer the screen.
 */
#ifndef NUMATOP_TUI_BROWSER_H
#define NUMATOP_TUI_BROWSER_H
#include "frame/timeline.h"
#include "view/replay_summary.h"
#include "view/window.h"

/* Keys are bytes, or these. The first three have the codes that Intel's dump prints. */
enum {
	INPUT_DOWN = 2,
	INPUT_UP = 3,
	INPUT_ENTER = '\r',
	INPUT_ESCAPE = 27,
	INPUT_PAGE_DOWN = 0x100,
	INPUT_PAGE_UP,
	INPUT_FIRST,
	INPUT_LAST,
	INPUT_LEFT,
	INPUT_RIGHT,
};

/* Whether Intel's dump prints the key. Other controls could break a line or drive a terminal. */
static inline bool key_is_classic(int key)
{
	return key == INPUT_ENTER || key == INPUT_UP || key == INPUT_DOWN ||
	       (key >= ' ' && key <= '~');
}

/* What the caller is to do after a key. */
enum browser_effect {
	EFFECT_NONE,
	EFFECT_MOVED,	 /* only the screen changes */
	EFFECT_NEW_PAGE, /* another window or order */
	EFFECT_REFRESH,
	EFFECT_HELP,
	EFFECT_FILTER,
	EFFECT_QUIT,
	/* Over a file: */
	EFFECT_PLAY_OR_PAUSE,
	EFFECT_STEP_BACK,
	EFFECT_STEP_ON,
	EFFECT_PROMPT_TIME,
	EFFECT_SEEK,
	EFFECT_NEXT_FINDING,
};

enum {
	FILTER_SIZE = 128
};

struct place {
	enum window_id window;
	struct page_subject subject;
	enum column_id sort;
	enum counter event; /* whose call chains are listed */
	char filter[FILTER_SIZE];
	size_t cursor, first_row;
	bool is_pinned; /* the cursor follows `pinned` */
	struct page_subject pinned;
	size_t pinned_depth;
};

struct browser {
	const struct scope *scope;
	const struct timeline *timeline;   /* NULL unless a file is played */
	struct replay_summary summary;	   /* of that file, as far as it has been read */
	struct place places[WINDOW_COUNT]; /* the way here from home; no window is on it twice */
	int depth;
	bool is_on_screen; /* if not, its rows and columns are those of the dump */
	bool shows_commands, shows_diagnostics, lists_idle_kernel, folds_services, is_paused;
	size_t page_rows;    /* how many rows the screen shows */
	const char *message; /* until the next key */
	enum group_by group_by;
	struct history history;
	struct advice_history advice;
	struct service_cache *services;
	struct findings findings; /* on the home screen, for its hint */
	const struct model *model;
	struct page page;
};

/* The questions by which the help is ordered. */
enum key_topic {
	TOPIC_WHO,
	TOPIC_DATA,
	TOPIC_CODE,
	TOPIC_ADVICE,
	TOPIC_MACHINE,
	TOPIC_REPLAY,
	TOPIC_MOVING,
	KEY_TOPICS
};

extern const char *const key_topic_titles[KEY_TOPICS];

struct key_binding {
	int key;
	const char *name;
	const char *hint; /* for the bottom line, or NULL */
	const char *help;
	bool (*applies)(const struct browser *browser); /* NULL: everywhere */
	enum browser_effect (*act)(struct browser *browser, int key);
	bool (*is_hinted)(const struct browser *browser); /* NULL: wherever it applies */
	enum key_topic topic;
};

/* Ends with a row that has no key. A row without help shares that of the one before. */
extern const struct key_binding key_bindings[];

void browser_init(struct browser *browser, const struct scope *scope);
void browser_free(struct browser *browser);

/* Fills the page from @model, which is borrowed. If its subject has gone, it goes home. */
void browser_show(struct browser *browser, const struct model *model);
/* Drops the page and all else that points into the model or its frame. The places stay. */
void browser_hide(struct browser *browser);
/* Call it before a model that was shown makes way for the next. */
void browser_remember(struct browser *browser, const struct model *model);

/* Sets *@moment to where the next finding of a replay begins, or leaves a message and fails. */
bool browser_find_finding(struct browser *browser, struct moment *moment);

/* Fills in what the current window needs, of coming frames and of @model. It may be hidden. */
void browser_request(const struct browser *browser, const struct model *model,
		     struct request *request);
/* Adds what the columns @shown need for the rows in view. */
void browser_request_rows(const struct browser *browser, const enum column_id *shown,
			  struct request *request);
/*
 * The same for the rows that @model is likely to bring into view, so that thousands of idle ones
 * need not be listed again when the results come. False if that would save little.
 */
bool browser_request_ahead(const struct browser *browser, const struct model *model,
			   const enum column_id *shown, struct request *request);
/* For the dump: the last of Intel's windows on the way here, unfiltered, in its own order. */
struct page_request browser_classic_request(const struct browser *browser);

/* Whether the bottom line should offer the key here. */
bool browser_hints(const struct browser *browser, const struct key_binding *binding);
/* After either, call browser_show() unless the effect is none. */
enum browser_effect browser_key(struct browser *browser, int key);
enum browser_effect browser_sort_by(struct browser *browser, enum column_id column);
/* The filter of this window, to be edited in place. */
char *browser_filter(struct browser *browser);
void browser_select(struct browser *browser, size_t row);
/* Sets how many rows fit, and scrolls the cursor into view. */
void browser_fit(struct browser *browser, size_t page_rows);

static inline const struct place *browser_place(const struct browser *browser)
{
	return &browser->places[browser->depth];
}
#endif

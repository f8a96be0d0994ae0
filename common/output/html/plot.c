/* The frame of a chart. */
#include "html.h"

void html_plot_begin(FILE *out, const char *label)
{
	fprintf(out, "<div class=\"plot\"><svg role=\"img\" aria-label=\"%s\">\n", label);
}

void html_plot_level(FILE *out, double y, double number)
{
	fprintf(out, "<line class=\"grid\" x2=\"100%%\" y1=\"%g%%\" y2=\"%g%%\"/>", y, y);
	fprintf(out, "<text x=\"-6\" y=\"%g%%\" dy=\"4\" text-anchor=\"end\">%.4g%s</text>\n", y,
		number >= 1e4 ? number / 1000 : number, number >= 1e4 ? "k" : "");
}

void html_plot_tick(FILE *out, double x, const char *text)
{
	fprintf(out, "<line class=\"grid\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"103%%\"/>", x, x);
	fprintf(out,
		"<text class=\"tick\" x=\"%.2f%%\" y=\"100%%\" dy=\"19\" text-anchor=\"middle\">",
		x);
	html_text(out, text);
	fputs("</text>\n", out);
}

void html_plot_begin_shapes(FILE *out)
{
	fputs("<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\">\n", out);
}

void html_plot_end(FILE *out)
{
	fputs("</svg></svg></div>\n", out);
}

/*
 * Five parts of 16 bytes in a row, each in a section and so in a line sequence of its own. Like the
 * .cold part of a function that ends in a call, a part has a last row that covers no code.
 */
	.file 1 "parts.c"

	.macro part section, line
	.section .text.part\section, "ax", %progbits
	.if \line
	.loc 1 \line view .Lfirst\section
	.endif
	.skip 16
	.if \line
	.loc 1 999 view .Llast\section
	.endif
	.endm

	.section .text.part1, "ax", %progbits
	.balign 16
	.globl sequences
	.type sequences, %function
	.size sequences, 80
sequences:
	part 1, 10
	part 2, 0
	/* Sections are laid out in the order of their first mention, sequences in that of their rows. */
	.section .text.part3, "ax", %progbits
	part 4, 30
	part 3, 20
	part 5, 40

	.section .note.GNU-stack, "", %progbits

; The stubs between Pascal and cc65's __fastcall__ convention: the last argument and the result travel in A and X, and
; earlier arguments on the C stack. Pascal keeps them all at offsets from `arguments`. nespc appends the stubs that a
; program needs, written with these macros.

.include "zeropage.inc"
.import pusha, pushax, popa, popax, copydata, initlib
.import __RAM_LAST__, __ZP_LAST__, __STACKSIZE__
.export nespc_start, nespc_ram_end: abs, nespc_zero_page_end: abs

nespc_ram_end = __RAM_LAST__ + __STACKSIZE__
nespc_zero_page_end = __ZP_LAST__

.segment "ARGUMENTS"
arguments:

.macro reserve_arguments size
    .segment "ARGUMENTS"
    .res size
    .code
.endmacro

; RAM is already clear.
.code
nespc_start:
    lda #<nespc_ram_end
    sta sp
    lda #>nespc_ram_end
    sta sp + 1
    jsr copydata
    jmp initlib

.macro load_byte offset
    lda arguments + offset
    ldx #0
.endmacro

.macro load_shortint offset
    ldx #0
    lda arguments + offset
    bpl :+
    dex
:
.endmacro

.macro load_word offset
    lda arguments + offset
    ldx arguments + offset + 1
.endmacro

.macro load_address offset
    lda #<(arguments + offset)
    ldx #>(arguments + offset)
.endmacro

.macro save offset, size
    sta arguments + offset
    .if size = 2
        stx arguments + offset + 1
    .endif
.endmacro

.macro push size
    .if size = 2
        jsr pushax
    .else
        jsr pusha
    .endif
.endmacro

.macro pop size
    .if size = 2
        jsr popax
    .else
        jsr popa
    .endif
.endmacro

; The pointer that C passed is kept just after the copy.
.macro copy_in offset, size
    save offset + size, 2
    sta ptr1
    stx ptr1 + 1
    ldy #0
:   lda (ptr1), y
    sta arguments + offset, y
    iny
    cpy #<size
    bne :-
.endmacro

.macro copy_out offset, size
    load_word offset + size
    sta ptr1
    stx ptr1 + 1
    ldy #0
:   lda arguments + offset, y
    sta (ptr1), y
    iny
    cpy #<size
    bne :-
.endmacro

.macro public_variable name, address
    .export name: abs = address
.endmacro

.macro begin_stub name
    .export name
name:
.endmacro

.macro call_external name
    .import name
    jsr name
.endmacro

.macro call_pascal address
    jsr address
.endmacro

.macro end_stub
    rts
.endmacro


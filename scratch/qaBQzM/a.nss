NSTssTXT

NameTable=0701[3be]02
AttrTable=e4[40]
CHRMain=00[10]ff[1ff0]
VarPalBank=1
Palette=00[10]0d01020321[c]00[20]

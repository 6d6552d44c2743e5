NSTssTXT
NameTable=01[3c0]
AttrTable=00[40]
CHRMain=ff[2000]
Palette=0f[10]
VarBankActive=4096

NSTssTXT
VarNameW=32
VarNameH=60
NameTable=00[3c0]05[3c0]
AttrTable=00[38]f0[8]55[38]
CHRMain=00[50]ff[1fb0]
Palette=0f[10]

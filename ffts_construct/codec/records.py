"""The record classes, one for each layout. `records.pyi` spells out their fields."""

from ffts_construct.codec.record import record_class
from ffts_construct.layout.table import LAYOUTS

Com = record_class(LAYOUTS["Com"])
AicAiv = record_class(LAYOUTS["AicAiv"])
MixAicAiv = record_class(LAYOUTS["MixAicAiv"])
Sdma = record_class(LAYOUTS["Sdma"])
Notify = record_class(LAYOUTS["Notify"])
WriteValue = record_class(LAYOUTS["WriteValue"])
AiCpu = record_class(LAYOUTS["AiCpu"])
Data = record_class(LAYOUTS["Data"])
AtStart = record_class(LAYOUTS["AtStart"])
AtEnd = record_class(LAYOUTS["AtEnd"])
Label = record_class(LAYOUTS["Label"])
CaseSwitch = record_class(LAYOUTS["CaseSwitch"])
CaseDef = record_class(LAYOUTS["CaseDef"])
CondSwitch = record_class(LAYOUTS["CondSwitch"])
PersistentCache = record_class(LAYOUTS["PersistentCache"])
Dsa = record_class(LAYOUTS["Dsa"])
Sqe = record_class(LAYOUTS["Sqe"])
SdmaHeader = record_class(LAYOUTS["SdmaHeader"])

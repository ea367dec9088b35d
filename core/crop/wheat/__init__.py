"""The built-in daily wheat model, one module for each process.

Sources: Zheng, Chenu, Doherty and Chapman (2014), The APSIM-Wheat Module, for the crop; Jones and Kiniry (1986) and
Probert et al. (1998) for soil water and nitrogen. Crop mass and nitrogen are in g/m², soil carbon and nitrogen in
kg/ha, and water in mm. A stress factor runs from 0 to 1, where 1 means no stress.
"""

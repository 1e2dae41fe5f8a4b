places:
  charger: {x: 2.0, y: 2.0, radius: 1.0}
  receiving: {x: 4.0, y: 17.0, radius: 1.5}
  aisle_1: {x: 10.0, y: 15.0, radius: 2.0}
  aisle_2: {x: 16.0, y: 15.0, radius: 2.0}
  aisle_3: {x: 22.0, y: 16.0, radius: 2.0}
  crossing: {x: 16.0, y: 10.0, radius: 1.5}
  packing: {x: 26.0, y: 4.0, radius: 1.5}
  shipping: {x: 28.0, y: 17.0, radius: 1.5}
  cold_store: {x: 13.0, y: 3.0, radius: 2.0}

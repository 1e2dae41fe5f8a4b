import pytest

from tests.envqa.english.worlds import cases


@pytest.mark.parametrize(("question", "expected"), cases("""
    did you inspect valve 3? => yes
    did you inspect valve 5? => no
    did you inspect valve 7? => no
    did you try to inspect valve 5? => yes
    did you inspect any valves? => yes
    did you water the plants? => no
    did you open the door? => yes
    did you fail to open the door? => yes
    did you deliver the towels to ward 3? => yes
    did you deliver the towels to ward 5? => no
    did you deliver anything to ward 5? => yes
    did you give the water bottle to alice? => yes
    did you place the tray on the red cup? => no
    did you pick up the blue cup? => no
    did you pick up the red cup? => yes
    did you inspect valve 3 twice? => yes
    did you inspect valve 4 more than once? => no
    did you inspect valve 3 and valve 4? => yes
    did you inspect valve 3 and valve 5? => no
    did you inspect valve 4 or valve 5? => inspect valve_4
    did you open the door and then load the dishwasher? => yes
    did you hand over the bottle and then open the door? => no
    did you pick up the towels in the laundry? => yes
    did you pick up the towels in the kitchen? => no
    did you inspect valve 4 before you opened the door? => yes
    did you inspect valve 4 after you opened the door? => no
    did you pick up the tray before the red cup? => no
    did you open the door before you mopped the kitchen? => no
    did anything fail today? => no
    did anything go wrong yesterday? => yes
    have you ever been to the pharmacy? => yes
    have you been in the kitchen today? => yes
    are you still going to ward 5? => yes
    are you busy? => yes
    did you inspect valves 3 and 4? => yes
    did you make a delivery to ward 3? => yes
    are you idle? => no
    are you still fetching medicine? => yes
    did the towels reach ward 3? => yes
    did alice get the towels? => no
    did you open the door on the first try? => no
    did you load the dishwasher on the first try? => yes
    did everything go well on Sunday? => no
    did everything go well on Saturday? => yes
    did you pick up the towels first? => yes
    did you pick up the tray first? => no
    was the last morning round before the restock task? => no
    which took longer, delivering the towels or delivering the tray? => deliver towels ward_3
    which did you inspect more often, valve 4 or valve 3? => inspect valve_3
    which did you do first, open the door or inspect valve 4? => inspect valve_4
    which happened later, picking up the towels or picking up the tray? => pick tray
    which did you pick up first, the tray or the towels? => pick towels
    did you open the door before or after delivering the towels? => after
"""))  # fmt: skip
def test_whether_and_in_what_order(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    what did you do? => navigate_to pharmacy, pick medicine
    what did you do this morning? => navigate_to kitchen, loaddishwasher
    what did you do on Friday? => nothing
    what did you do first? => navigate_to pump_room
    what did you do last? => pick medicine
    what was the last thing you did yesterday? => hand_over_object water_bottle alice
    what was the first thing you did today? => navigate_to kitchen
    what were the last two things you did? => navigate_to pharmacy, pick medicine
    what did you do just before you opened the door? => navigate_to kitchen
    what did you do right after picking up the tray? => deliver tray ward_5
    what did you do just after delivering the tray? => nothing
    what did you do after placing the red cup? => pick tray, deliver tray ward_5
    what did you do between opening the door and placing the cup? => loaddishwasher, pick red_cup
    what did you do just before mopping the kitchen? => unknown
    what did you do with the towels? => pick towels, deliver towels ward_3
    what happened to the red cup? => pick red_cup, place red_cup tray
    what did you do in the pump room? => inspect valve_3, inspect valve_4, inspect valve_3
    what did you do in episode e2? => navigate_to laundry, pick towels, deliver towels ward_3
    what did you pick up yesterday? => red_cup, tray, water_bottle
    what did you pick up last? => medicine
    what was the first thing you picked up? => towels
    what did you pick up in the kitchen? => red_cup, tray, water_bottle
    what did you deliver to ward 3? => towels
    what did you pick up yesterday apart from the tray? => red_cup, water_bottle
    what objects did you handle today? => dishwasher, medicine
    what did you take to ward 3? => towels
    where did you take the towels? => ward_3
    where did the towels come from? => laundry
    which rooms did you visit today? => kitchen, pharmacy
    what is the robot doing? => navigate_to ward_5
    what have you been up to today? => clear the kitchen, fetch medicine
    the tray - what did you do with it? => place red_cup tray, pick tray, deliver tray ward_5
    what did you give alice? => water_bottle
    what did you pick up right after opening the door? => red_cup
    what went wrong in the morning round? => inspect valve_5
    what did you load? => dishwasher
    what did you give to alice? => water_bottle
    what did you put the cup on? => tray
    who did you hand the bottle to? => alice
    which valves did you inspect? => valve_3, valve_4
    which valves have you not inspected? => valve_5
    which valve did you inspect most often? => valve_3
    which ward did you take the towels to? => ward_3
    where did you deliver the tray? => ward_5
    where did you pick up the medicine? => pharmacy
    where did you get the towels from? => laundry
    where did you go yesterday? => kitchen, ward_3
    where did you go last? => pharmacy
    where did you go after picking up the water bottle? => ward_3, kitchen, pharmacy
    where do you go most often? => kitchen
    what do you do most often? => navigate_to
    what are you doing? => navigate_to ward_5
    what is going on right now? => navigate_to ward_5
    what were you doing at 9:02? => loaddishwasher
"""))  # fmt: skip
def test_what_and_where(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    when did you load the dishwasher? => 2026-03-31T09:00:30+02:00
    when did you first load the dishwasher? => 2026-03-30T14:00:45+02:00
    when was the last time you inspected a valve? => 2026-03-29T23:31:00+02:00
    when did you inspect valve 3 for the first time? => 2026-03-24T08:01:00+01:00
    when did you go to the kitchen the second time? => 2026-03-30T20:05:00+02:00
    list all the times you loaded the dishwasher => 2026-03-30T14:00:45+02:00, 2026-03-31T09:00:30+02:00
    when did you finish loading the dishwasher? => 2026-03-31T09:03:30+02:00
    when were you last in the kitchen? => 2026-03-31T09:00:00+02:00
    when did you mop the kitchen? => unknown
    how often did you load the dishwasher? => 2
    how many times did you inspect a valve? => 3
    how many times did you open the door? => 1
    how many times did you try to open the door? => 3
    how many times did you fail? => 3
    how many times did opening the door fail? => 2
    how many times have you gone to the kitchen since you opened the door? => 2
    how many valves did you inspect? => 2
    how many deliveries did you make? => 2
    how many valve inspections did you do? => 3
    how many valves were inspected? => 2
    how many times did you fail to open the door before it worked? => 2
    when did you start work today? => 2026-03-31T09:00:00+02:00
    when did you get to the pharmacy? => 2026-03-31T15:55:00+02:00
    how long was the longest delivery? => 100
    how many deliveries to ward 3 were there? => 1
    how many inspections failed? => 1
    how many things did you pick up yesterday? => 3
    how many steps did you take today? => 4
    how many failures were there yesterday? => 2
    how many different places did you visit? => 6
    how many attempts did it take to open the door? => 3
    how many tries did you need to load the dishwasher? => 1
    how many days ago did you inspect valve 4? => 7
    how many days ago did you deliver the towels? => 3
    how long ago did you pick up the medicine? => 240
    how long has it been since you picked up the medicine? => 240
    how long did it take to load the dishwasher? => 180
    how long did the first inspection take? => 30
    how long did you spend loading the dishwasher? => 300
    how long does it take you on average to inspect a valve? => 50
    what is the average time to load the dishwasher? => 150
    what was the total time spent inspecting valves? => 150
    how long did you work today? => 282
    how much time passed between opening the door and picking up the red cup? => 120
    how long after opening the door did you pick up the red cup? => 120
    which step took the longest? => loaddishwasher
    which inspection was the quickest? => inspect valve_3
    how far did you travel today? => 15
    how far did you go yesterday? => unknown
"""))  # fmt: skip
def test_times_counts_and_lengths(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    what failed? => inspect valve_5, open_door, open_door
    what went wrong on Sunday? => inspect valve_5
    what was the last failure? => open_door
    what was cancelled? => water_plants
    what did you fail to inspect? => valve_5
    what couldn't you do on Sunday? => inspect valve_5
    were there any errors today? => no
    why did you fail to open the door? => it is locked
    why did opening the door fail the first time? => the handle slipped
    why couldn't you inspect valve 5? => the lens is fogged
    why did the inspection of valve 5 fail? => the lens is fogged
    why didn't you water the plants? => the battery is low
    why was watering the plants cancelled? => the battery is low
    why did you fail to load the dishwasher? => unknown
    why did you go to the pharmacy? => fetch medicine
"""))  # fmt: skip
def test_failures_and_their_reasons(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    what tasks did you do yesterday? => clear the kitchen, serve water
    list your tasks today => clear the kitchen, fetch medicine
    what was your first task? => morning round
    what was the last task you did yesterday? => serve water
    what were your last two tasks? => clear the kitchen, fetch medicine
    what task are you working on? => fetch medicine
    what task did you do before serving water? => clear the kitchen
    which task came after the restock task? => morning round
    what was the task before you served water? => clear the kitchen
    what were the steps of the serve water task? =>
        navigate_to kitchen, pick water_bottle, navigate_to ward_3, hand_over_object water_bottle alice
    what did you do during the first task? => navigate_to pump_room, inspect valve_3, inspect valve_4, navigate_to dock
    how did you restock the wards? => navigate_to laundry, pick towels, deliver towels ward_3
    which tasks included going to the kitchen? => clear the kitchen, serve water
    which tasks involved the towels? => restock the wards
    in which task did you inspect valve 4? => morning round
    which tasks failed? => morning round
    how many tasks did you do yesterday? => 2
    how many tasks involved loading the dishwasher? => 2
    how many steps did the serve water task have? => 4
    did you restock the wards? => yes
    did you restock the wards today? => no
    when did you restock the wards? => 2026-03-28T23:30:00+01:00
    how many days ago did you restock the wards? => 3
    how long did the serve water task take? => 98
    how long did it take to restock the wards? => 130
    how long did the first morning round take? => 180
    how many times did you do the morning round? => 2
    how many times did you clear the kitchen? => 2
    when did you last do the morning round? => 2026-03-29T23:30:00+02:00
    which task took the longest? => clear the kitchen
    did the first task succeed? => yes
    what did you pick up while serving water? => water_bottle
    summarize yesterday => clear the kitchen, serve water
"""))  # fmt: skip
def test_tasks(hospital, question, expected):
    assert hospital.says(question) == expected


@pytest.mark.parametrize(("question", "expected"), cases("""
    did you open the fridge? => yes
    did you put the mug in the fridge? => yes
    how many times did you open the fridge? => 2
    how many times did you pick up the mug? => 1
    what did you do just before cooling the mug? => gotolocation fridge
    what did you do just after cooling the mug? => putobject mug diningtable
    what did you do just after putting the mug in the fridge? => closeobject fridge
    did you pick up the mug after cooling the mug? => no
    what did you do while cooling the mug? =>
    openobject fridge, putobject mug fridge, closeobject fridge, openobject fridge, pickupobject mug, closeobject fridge
    where did you put the mug? => diningtable
    did you open the fridge, put the mug in, and then close it? => yes
    did you put the mug in the fridge, then chill it, then take it out? => yes
"""))  # fmt: skip
def test_children_count_only_where_no_top_level_step_matches(kitchen, question, expected):
    assert kitchen.says(question) == expected

"""The whole path once more, in the machine's own Firefox, which Playwright cannot drive."""

import shutil

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.support import ROOT, eventually, required


class Firefox:
    def __init__(self, driver):
        self.driver = driver
        self._wait = WebDriverWait(driver, 30, 0.05, [WebDriverException]).until

    def find(self, path):
        """Waits until the element is there and no change is under way."""
        idle = f"/html[not(//*[@aria-busy='true'])]{path}"
        return self._wait(lambda driver: driver.find_element(By.XPATH, idle))

    def sees(self, text):
        return self.find(f"//*[text()[contains(., '{text}')]]")

    def press(self, name, within=""):
        self.click(f"{within}//button[starts-with(normalize-space(), '{name}')]")

    def click(self, path):
        self._wait(lambda _: self.find(path).click() or True)

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()


@pytest.fixture
def firefox(tmp_path):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or required("firefox")
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)  # Means the folder named next.
    options.set_preference("browser.download.dir", str(tmp_path))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(required("geckodriver"))) as driver:
        driver.set_window_size(1280, 1600)
        yield Firefox(driver)


def test_run_goes_from_a_spreadsheet_to_its_report(client, server, firefox, tmp_path):
    firefox.driver.get(server.page)
    rows = (f"Flat {i},{900 + 50 * i},{(20 - i) ** 2},{i % 4}" for i in range(20))
    (sheet := tmp_path / "flats.csv").write_text("\n".join(["name,rent,walk,rooms", *rows]))
    firefox.find("//input[@type='file']").send_keys(str(sheet))
    roles = {"name": "Label", "rent": "Lower is better", "walk": "Lower is better"}
    for column, role in (roles | {"rooms": "Higher is better"}).items():
        firefox.click(f"//select[@aria-label='Role of {column}']//option[.='{role}']")
    firefox.press("Start comparing")
    firefox.sees("Question 1 of")
    run = client.get_run(firefox.driver.current_url.partition("run=")[2])
    firefox.type("r", "2", "1", Keys.ENTER)
    firefox.sees("Question 2 of")

    handle = firefox.find("//*[@aria-label='Limit rent']")
    ActionChains(firefox.driver).click_and_hold(handle).move_by_offset(0, -90).release().perform()
    firefox.sees("rent: at most")
    assert 1400 < run.refresh().limits["rent"].upper < 1800

    firefox.press("Rename")
    firefox.type("In Firefox", Keys.ENTER)
    firefox.sees("In Firefox")
    firefox.press("Finish now")
    firefox.press("Finish", within="//dialog")
    firefox.sees("Your recommendation")
    assert firefox.find("//*[@aria-label='Now']//*[@class='name']").text == run.best().label
    firefox.press("Report")
    firefox.press("Download the report")
    report = tmp_path / "In Firefox report.html"
    eventually(lambda: report.exists() and run.best().label in report.read_text())


def test_spreadsheet_is_marked_and_its_grades_are_dragged(server, firefox):
    firefox.driver.get(server.page)
    firefox.find("//input[@type='file']").send_keys(str(ROOT / "examples" / "stones.csv"))
    firefox.press("Use all")
    worst, best = (firefox.find(f"//li[@data-key='{word}']") for word in ("Fair", "Ideal"))
    ActionChains(firefox.driver).drag_and_drop(worst, best).perform()
    firefox.find("//ol/li[1][@data-key='Fair']")
    firefox.press("Start")
    firefox.sees("Question 1 of")
